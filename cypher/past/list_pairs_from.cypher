// Returns the summary of each pair that may ever have had one of the datasets $ids as a source.
UNWIND $ids AS id
MATCH (dataset:Dataset {id: id})
CALL (dataset) {
  UNWIND [(dataset)<-[:READS]-(job) | [job.id] + coalesce(job.shared_names, [])] AS names
  UNWIND names AS job
  WITH DISTINCT job
  CALL (job) {
    MATCH (pair:Pair) USING INDEX SEEK pair:Pair(job) WHERE pair.job = job
    RETURN pair
    UNION ALL
    MATCH (pair:Pair) USING INDEX SEEK pair:Pair(shared_job) WHERE pair.shared_job = job
    RETURN pair
  }
  RETURN pair
  UNION
  UNWIND [(dataset)<-[:CITES]-()-[:STATES]->(pair) | pair] AS pair
  RETURN pair
}
WITH DISTINCT pair
RETURN pair.summary
