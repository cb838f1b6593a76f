// Returns each of the pairs $ids with the statements on which its edges rested at $until: from the
// latest settled one on, and likewise among those with columns. Of like ones, only the latest.
UNWIND $ids AS id
UNWIND [false, true] AS with_columns
CALL (id, with_columns) {
  MATCH ()-[said:STATES]->()
  USING INDEX SEEK said:STATES(pair, time)
  WHERE said.pair = id AND said.time <= $until AND said.settled AND (said.has_columns OR NOT with_columns)
  WITH said ORDER BY said.pair DESC, said.time DESC LIMIT 1
  RETURN coalesce(max(said.time), $since) AS since
}
CALL (id, with_columns, since) {
  MATCH ()-[said:STATES]->()
  USING INDEX SEEK said:STATES(pair, time)
  WHERE said.pair = id AND said.time >= since AND said.time <= $until
    AND (said.has_columns OR NOT with_columns)
  WITH said.digest AS digest, max(said.time) AS latest, collect(said) AS alike
  UNWIND [said IN alike WHERE said.time IN [latest, since]] AS said
  RETURN startNode(said).id AS statement
}
RETURN DISTINCT id, statement
