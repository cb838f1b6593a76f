// Returns those of the datasets $ids for which a job's last $limit statements do not all say the same,
// each with one of the statements for each thing that they say.
UNWIND $ids AS id
MATCH (pair:Pair)
USING INDEX SEEK pair:Pair(output)
WHERE pair.output = id
WITH id, pair.id AS own
WITH id, COLLECT {
  MATCH (statement)-[stated:STATES]->()
  USING INDEX SEEK stated:STATES(pair, time)
  WHERE stated.pair = own AND stated.time IS NOT NULL
  WITH statement, stated ORDER BY stated.pair DESC, stated.time DESC LIMIT $limit
  WITH stated.digest AS digest, collect(statement)[0] AS statement
  RETURN statement.id
} AS statements
WHERE size(statements) > 1
RETURN collect([id, statements])
