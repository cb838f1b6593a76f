// Sets the events from the id $future on aside with the $fault. Those that format 9 marked as pending
// each get a node in the backlog, and all that wait are parsed anew.
CALL () {
  MATCH (pending:Pending)
  REMOVE pending.parsed
}
CALL () {
  MATCH (event:Event)
  USING INDEX SEEK event:Event(id)
  WHERE event.id >= $future AND event.purged IS NULL
  REMOVE event.most_edges, event.tries
  SET event:SetAsideEvent, event.fault = $fault
}
MATCH (event:PendingEvent)
FOREACH (id IN CASE WHEN event.fault IS NULL THEN [event.id] END |
  CREATE (:Pending {
    since: event.since, events: [id], weight: coalesce(event.weight, 100),
    wide: [_ IN [1] WHERE event.wide | id], awaited: [_ IN [1] WHERE event.awaited | id]
  })
)
REMOVE event:PendingEvent, event.parsed, event.run, event.size, event.weight, event.wide, event.awaited
