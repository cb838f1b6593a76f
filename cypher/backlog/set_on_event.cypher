// Sets $properties on the event $id, if it is pending.
MATCH (event:Event {id: $id}), (pending:Pending {since: event.since})
WHERE $id IN pending.events
SET event += $properties
