CYPHER replan=skip
// Takes the events $ids out of the backlog: as applied, or with a $fault as set aside.
UNWIND $ids AS id
MATCH (event:Event {id: id})
WHERE event.since IS NOT NULL AND ($fault IS NOT NULL OR EXISTS { (event)-[:PART_OF]->() })
REMOVE event:PendingEvent, event.since, event.run, event.size, event.weight, event.parsed,
  event.wide, event.awaited, event.most_edges, event.tries
FOREACH (_ IN CASE WHEN $fault IS NOT NULL THEN [1] END | SET event:SetAsideEvent, event.fault = $fault)
