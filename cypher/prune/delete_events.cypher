// Deletes the events $ids.
UNWIND $ids AS id
MATCH (event:Event {id: id})
DETACH DELETE event
