CYPHER replan=skip
// Returns the pairs of the jobs that have read the datasets $ids, if the output was dropped since the
// pair's last statement, or if it is a query from a log, whose rows another can replace. Each is its
// summary and the times of its last $limit statements.
UNWIND $ids AS id
MATCH (dataset:Dataset {id: id})
UNWIND [(dataset)<-[:READS]-(job) WHERE job.runs > 0 AND job.listed_in IS NOT NULL | job] AS job
WITH DISTINCT job
MATCH (pair:Pair)
USING INDEX SEEK pair:Pair(job)
WHERE pair.job = job.id
WITH job, pair, pair.id AS id, pair.output AS output, pair.sources_seen AS seen
WHERE CASE WHEN job.users IS NOT NULL THEN true ELSE EXISTS {
  MATCH (version:Version)
  USING INDEX SEEK version:Version(drop_of, time)
  WHERE version.drop_of = output AND version.time >= seen
} END
RETURN collect([pair.summary, COLLECT {
  MATCH ()-[stated:STATES]->()
  USING INDEX SEEK stated:STATES(pair, time)
  WHERE stated.pair = id AND stated.time <= seen
  RETURN stated.time ORDER BY stated.pair DESC, stated.time DESC LIMIT $limit
}])
