// Returns a page of the ids between $after and $before of the jobs in $namespace, newest first.
MATCH (event:Event)
USING INDEX SEEK event:Event(namespace, id)
WHERE event.namespace = $namespace AND event.id > $after AND event.id < $before
WITH event
ORDER BY event.namespace DESC, event.id DESC SKIP $offset LIMIT $limit
RETURN collect(event.id)
