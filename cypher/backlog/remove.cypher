CYPHER replan=skip
// Takes the events $ids out of the backlog. They are applied, or set aside with a $fault, or else
// refused. Only one that was never acknowledged can be refused, and it is deleted.
UNWIND $ids AS id
MATCH (event:Event {id: id})
WITH id, event, EXISTS { (event)-[:PART_OF]->() } AS is_applied
WHERE CASE WHEN $is_refused THEN event.most_edges IS NOT NULL AND NOT is_applied
  ELSE is_applied OR $fault IS NOT NULL END
WITH event.since AS since, collect(event) AS events, collect(id) AS done
MATCH (pending:Pending {since: since})
USING INDEX SEEK pending:Pending(since)
WITH pending, events, done, pending.events AS before WHERE any(id IN before WHERE id IN done)
SET pending.events = [id IN pending.events WHERE NOT id IN done]
FOREACH (_ IN CASE WHEN pending.events = [] THEN [1] END | DELETE pending)
WITH events, before
UNWIND events AS event
WITH event WHERE ($fault IS NOT NULL OR coalesce(event.most_edges, event.tries) IS NOT NULL)
  AND event.id IN before
REMOVE event.most_edges, event.tries
FOREACH (_ IN CASE WHEN $fault IS NOT NULL THEN [1] END | SET event:SetAsideEvent, event.fault = $fault)
FOREACH (_ IN CASE WHEN $is_refused THEN [1] END | DELETE event)
