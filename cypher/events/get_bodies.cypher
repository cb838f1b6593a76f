// Returns id and compressed text of the events $ids, in that order. A text of more than $most_bytes
// comes as null.
UNWIND $ids AS id
MATCH (event:Event {id: id})
WITH id, event.body AS body
RETURN collect([id, CASE WHEN size(body) <= $most_bytes THEN body END])
