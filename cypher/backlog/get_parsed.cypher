CYPHER replan=skip
// Returns [id, parsed form, limit on edges] of those events among $ids that are pending.
RETURN COLLECT {
  UNWIND $ids AS id
  MATCH (event:Event {id: id})
  WHERE event.since IS NOT NULL
  RETURN [id, event.parsed, event.most_edges]
}
