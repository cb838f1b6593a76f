CYPHER replan=skip
// $wanted: {events, statements}. Returns which events are stored, and [id, summary] of the statements.
RETURN COLLECT {
  UNWIND $wanted.events AS id
  MATCH (:Event {id: id})
  RETURN id
}, COLLECT {
  UNWIND $wanted.statements AS id
  MATCH (statement:Statement {id: id})
  RETURN [id, statement.summary]
}
