// Returns a page of the ids between $after and $before of the jobs in $namespace, newest first.
// With collect(event.id), the planner could leave the bounds out of the seek.
RETURN COLLECT {
  MATCH (event:Event)
  USING INDEX SEEK event:Event(namespace, id)
  WHERE event.namespace = $namespace AND event.id > $after AND event.id < $before
  RETURN event.id ORDER BY event.namespace DESC, event.id DESC SKIP $offset LIMIT $limit
}
