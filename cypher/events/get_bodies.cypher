// Returns id and compressed text of the events $ids, in that order.
UNWIND $ids AS id
MATCH (event:Event {id: id})
RETURN id, event.body
