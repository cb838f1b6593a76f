// Returns the compressed text of the event $id.
MATCH (event:Event {id: $id})
RETURN event.body
