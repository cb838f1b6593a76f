// Returns each of the pairs $ids with the statements on which its edges rested at $until: from the
// latest settled one on, and likewise among those with columns. Of like ones, only the latest.
// With max(said.time) for `since`, the planner could leave $until out of the seek.
UNWIND $ids AS id
UNWIND [false, true] AS with_columns
WITH id, with_columns, COLLECT {
  MATCH ()-[said:STATES]->()
  USING INDEX SEEK said:STATES(pair, time)
  WHERE said.pair = id AND said.time <= $until AND said.settled AND (said.has_columns OR NOT with_columns)
  RETURN said.time ORDER BY said.pair DESC, said.time DESC LIMIT 1
} AS settled
WITH id, with_columns, coalesce(settled[0], $since) AS since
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
