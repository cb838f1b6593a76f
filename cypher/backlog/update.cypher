// Sets $properties on the event $id, if it is pending.
MATCH (event:Event {id: $id})
WHERE event.since IS NOT NULL
SET event += $properties
