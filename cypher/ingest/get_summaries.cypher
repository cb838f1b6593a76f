// Returns [id, summary] of the stored $pairs and $datasets, and [id, latest run] of the stored $jobs.
RETURN COLLECT {
  UNWIND $pairs AS id
  MATCH (pair:Pair {id: id})
  RETURN [id, pair.summary]
}, COLLECT {
  UNWIND $datasets AS id
  MATCH (dataset:Dataset {id: id})
  RETURN [id, dataset.summary]
}, COLLECT {
  UNWIND $jobs AS id
  MATCH (job:Job {id: id})
  RETURN [id, [job.time, job.run_id, job.state]]
}
