// Returns the time of the latest settled statement about $pair, leaving out the ids in $except.
// $with_columns counts only statements that carry column lineage.
MATCH (statement)-[stated:STATES]->()
USING INDEX SEEK stated:STATES(pair, time)
WHERE stated.pair = $pair AND stated.time IS NOT NULL
  AND stated.settled AND (stated.has_columns OR NOT $with_columns) AND NOT statement.id IN $except
RETURN stated.time
ORDER BY stated.pair DESC, stated.time DESC
LIMIT 1
