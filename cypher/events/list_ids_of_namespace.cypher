// Returns a page of the ids between $after and $before of the jobs in $namespace, oldest first.
MATCH (event:Event)
USING INDEX SEEK event:Event(namespace, id)
WHERE event.namespace = $namespace AND event.id > $after AND event.id < $before
WITH event
ORDER BY event.namespace, event.id SKIP $offset LIMIT $limit
RETURN collect(event.id)
