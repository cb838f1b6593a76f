// Returns the time of the latest statement from $since to $until that replaced the edges of $pair,
// or with $with_columns its column edges, leaving out the ids in $except.
MATCH (statement)-[stated:STATES]->()
USING INDEX SEEK stated:STATES(pair, time)
WHERE stated.pair = $pair AND stated.time >= $since AND stated.time <= $until
  AND CASE WHEN $with_columns THEN coalesce(stated.settles_columns, stated.settled AND stated.has_columns)
    ELSE stated.settled END
  AND NOT statement.id IN $except
RETURN stated.time
ORDER BY stated.pair DESC, stated.time DESC
LIMIT 1
