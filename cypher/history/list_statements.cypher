// Returns the summary of each statement about $pair from $since to $until, and whether it replaced
// the table edges and the column edges, leaving out the ids in $except.
// Of later ones that say the same, such as a row of failures, only the latest is returned.
MATCH (statement)-[stated:STATES]->()
USING INDEX SEEK stated:STATES(pair, time)
WHERE stated.pair = $pair AND stated.time >= $since AND stated.time <= $until
  AND (stated.has_columns OR NOT $with_columns) AND NOT statement.id IN $except
WITH stated.digest AS digest, max(stated.time) AS latest, collect(stated) AS alike
UNWIND [stated IN alike WHERE stated.time IN [latest, $since]] AS stated
RETURN startNode(stated).summary, stated.settled, stated.settles_columns
