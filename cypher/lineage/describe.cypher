// Returns the names of $datasets and $columns and whether they are deleted, and the times and job
// of $pairs.
RETURN COLLECT {
  UNWIND $datasets AS id
  MATCH (dataset:Dataset {id: id})
  RETURN [id, dataset.key, dataset.namespace, dataset.name, null, dataset.dropped IS NOT NULL]
} + COLLECT {
  UNWIND $columns AS id
  MATCH (column:Column {id: id})
  WITH id, column, [(column)<-[:HAS_COLUMN]-(dataset) | dataset][0] AS dataset
  RETURN [id, dataset.key, dataset.namespace, dataset.name, column.name, dataset.dropped IS NOT NULL]
}, COLLECT {
  UNWIND $pairs AS id
  MATCH (pair:Pair {id: id})
  OPTIONAL MATCH (job:Job {id: pair.job})
  RETURN [id, pair.sources_seen, pair.columns_seen, job.namespace, job.name, job.state, job.time]
}
