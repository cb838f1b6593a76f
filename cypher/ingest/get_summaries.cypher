// Returns [id, summary] of the stored $pairs, $datasets, $jobs and $terms.
RETURN COLLECT {
  UNWIND $pairs AS id
  MATCH (pair:Pair {id: id})
  RETURN [id, pair.summary]
}, COLLECT {
  UNWIND $datasets AS id
  MATCH (dataset:Dataset {id: id})
  WHERE dataset.summary IS NOT NULL
  RETURN [id, dataset.summary]
}, COLLECT {
  UNWIND $jobs AS id
  MATCH (job:Job {id: id})
  RETURN [id, job.summary]
}, COLLECT {
  UNWIND $terms AS id
  MATCH (term:Term {id: id})
  RETURN [id, [term.created, term.uri_time, term.uri]]
}
