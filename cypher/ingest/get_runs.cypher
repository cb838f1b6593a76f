CYPHER replan=skip
// $wanted: {events, statements}. Returns how many of the events are stored, and [id, summary] of the
// statements.
RETURN COUNT {
  UNWIND $wanted.events AS id
  MATCH (:Event {id: id})
}, COLLECT {
  UNWIND $wanted.statements AS id
  MATCH (statement:Statement {id: id})
  RETURN [id, statement.summary]
}
