CYPHER replan=skip
// $wanted: {pairs, datasets, jobs, terms}. Returns [id, summary] of those that are stored.
RETURN COLLECT {
  UNWIND $wanted.pairs AS id
  MATCH (pair:Pair {id: id})
  RETURN [id, pair.summary]
}, COLLECT {
  UNWIND $wanted.datasets AS id
  MATCH (dataset:Dataset {id: id})
  WHERE dataset.summary IS NOT NULL
  RETURN [id, dataset.summary]
}, COLLECT {
  UNWIND $wanted.jobs AS id
  MATCH (job:Job {id: id})
  RETURN [id, job.summary]
}, COLLECT {
  UNWIND $wanted.terms AS id
  MATCH (term:Term {id: id})
  RETURN [id, [term.created, term.uri_time, term.uri]]
}
