CYPHER replan=skip
// $wanted: {readers, of_columns}, the first as list_changing_readers gives them. Groups each one's last
// $limit statements by what they read, and for columns by their edges too. Returns, for those with more
// than one group, a list of [the latest statement, the times, whether they are successes, the datasets
// among those given that they read].
UNWIND $wanted.readers AS reader
WITH CASE WHEN NOT reader[1] THEN reader[0] END AS job, CASE WHEN reader[1] THEN reader[0] END AS pair,
  reader[2] AS ids
CALL (job, pair) {
  CALL (job, pair) {
    MATCH (found:Statement)
    USING INDEX SEEK found:Statement(reader, time)
    WHERE found.reader = job AND found.time IS NOT NULL
    RETURN found, found.time AS time ORDER BY found.reader DESC, found.time DESC LIMIT $limit
    UNION ALL
    MATCH ()-[stated:STATES]->()
    USING INDEX SEEK stated:STATES(pair, time)
    WHERE stated.pair = pair AND stated.time IS NOT NULL
    RETURN startNode(stated) AS found, stated.time AS time
    ORDER BY stated.pair DESC, stated.time DESC LIMIT $limit
  }
  WITH found.reading AS reading, CASE WHEN $wanted.of_columns THEN COLLECT {
    MATCH (found)-[stated:STATES]->() RETURN stated.digest ORDER BY stated.digest
  } END AS edges, found.replaces_reads IS NOT NULL AS is_success, found, time
  WITH reading, edges, is_success, collect(found)[0] AS latest, collect(time) AS times
  RETURN collect([latest, times, is_success]) AS groups
}
WITH ids, groups WHERE size(groups) > 1
RETURN collect(COLLECT {
  UNWIND groups AS group
  WITH group, group[0] AS latest
  RETURN [latest.id, group[1], group[2], [(latest)-[:READ]->(dataset) WHERE dataset.id IN ids | dataset.id]]
})
