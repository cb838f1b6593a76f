// Returns the names of $datasets and $columns and whether they are deleted, and the times and job
// of $pairs. Unless $events_only, a column is spelled as databuilder has it.
RETURN COLLECT {
  UNWIND $datasets AS id
  MATCH (dataset:Dataset {id: id})
  RETURN [id, dataset.key, dataset.namespace, dataset.name, null, dataset.dropped IS NOT NULL]
} + COLLECT {
  UNWIND $columns AS id
  MATCH (column:Column {id: id})
  WITH id, column, [(column)<-[:HAS_COLUMN]-(dataset) | dataset][0] AS dataset,
    coalesce(CASE WHEN NOT $events_only THEN column.loaded_name END, column.name) AS name
  RETURN [id, dataset.key, dataset.namespace, dataset.name, name, dataset.dropped IS NOT NULL]
}, COLLECT {
  UNWIND $pairs AS id
  MATCH (pair:Pair {id: id})
  OPTIONAL MATCH (job:Job {id: pair.job})
  RETURN [id, pair.sources_seen, pair.columns_seen, job.namespace, job.name, job.state, job.time]
}
