// Returns each of the pairs $ids with its statements after $since and up to $until, in order, each
// as [id, whether it is settled, a digest of its edges].
UNWIND $ids AS id
CALL (id) {
  MATCH ()-[said:STATES]->()
  USING INDEX SEEK said:STATES(pair, time)
  WHERE said.pair = id AND said.time > $since AND said.time <= $until
  WITH said, startNode(said) AS statement
  ORDER BY said.time, coalesce(statement.run_id, ''), statement.id
  RETURN collect([statement.id, said.settled, said.digest]) AS sayings
}
RETURN id, sayings
