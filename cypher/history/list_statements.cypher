// Returns the summaries of the statements about $pair from $since on, leaving out the ids in $except.
// Of later ones that say the same, such as a row of failures, only the latest is returned.
MATCH (statement)-[said:STATES]->()
USING INDEX SEEK said:STATES(pair, time)
WHERE said.pair = $pair AND said.time >= $since
  AND (said.has_columns OR NOT $with_columns) AND NOT statement.id IN $except
WITH said.digest AS digest, max(said.time) AS latest, collect(said) AS alike
UNWIND [said IN alike WHERE said.time IN [latest, $since]] AS said
RETURN startNode(said).summary
