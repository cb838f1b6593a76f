// Returns id and compressed text of the next $limit events whose id is past $after, oldest first.
MATCH (event:Event)
USING INDEX SEEK event:Event(id)
WHERE event.id > $after
RETURN event.id, event.body
ORDER BY event.id
LIMIT $limit
