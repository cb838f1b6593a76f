// Marks the event $id as wide, if it is pending.
MATCH (event:Event {id: $id}), (pending:Pending {since: event.since})
WHERE $id IN pending.events
SET pending.wide = [id IN pending.wide WHERE id <> $id] + $id
