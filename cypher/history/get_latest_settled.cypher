// Returns the time of the latest settled statement about $pair, leaving out the ids in $except.
// $with_columns counts only statements that carry column lineage.
MATCH (statement)-[said:STATES]->()
USING INDEX SEEK said:STATES(pair, time)
WHERE said.pair = $pair AND said.time IS NOT NULL
  AND said.settled AND (said.has_columns OR NOT $with_columns) AND NOT statement.id IN $except
RETURN said.time
ORDER BY said.pair DESC, said.time DESC
LIMIT 1
