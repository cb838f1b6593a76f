// Returns which of the ids in $events are stored, and [id, summary] of the stored $statements.
RETURN COLLECT {
  UNWIND $events AS id
  MATCH (:Event {id: id})
  RETURN id
}, COLLECT {
  UNWIND $statements AS id
  MATCH (statement:Statement {id: id})
  RETURN [id, statement.summary]
}
