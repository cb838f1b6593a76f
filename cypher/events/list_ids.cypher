// Returns a page of the ids between $after and $before, oldest first.
MATCH (event:Event)
USING INDEX SEEK event:Event(id)
WHERE event.id > $after AND event.id < $before
WITH event.id AS id
ORDER BY id SKIP $offset LIMIT $limit
RETURN collect(id)
