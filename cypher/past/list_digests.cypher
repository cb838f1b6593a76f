// Returns each of the pairs $ids with its statements after $since and up to $until, in order, each
// as [id, whether it replaced the table edges, and the column edges, a digest of its edges].
UNWIND $ids AS id
CALL (id) {
  MATCH ()-[stated:STATES]->()
  USING INDEX SEEK stated:STATES(pair, time)
  WHERE stated.pair = id AND stated.time > $since AND stated.time <= $until
  WITH stated, startNode(stated) AS statement
  ORDER BY stated.time, coalesce(statement.run_id, ''), statement.id
  RETURN collect([statement.id, stated.settled, stated.settles_columns, stated.digest]) AS digests
}
RETURN id, digests
