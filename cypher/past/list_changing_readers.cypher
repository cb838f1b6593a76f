CYPHER replan=skip
// $wanted: {ids, of_columns, sql_span}. Returns the readers of the datasets `ids` whose earlier runs
// may have used them otherwise, each as [id, whether it is a pair, those datasets]. Jobs that replace
// each other's edges, as one with the date in its name does, go by their pair.
// For tables, these no longer read the dataset. For columns they are all, or with `sql_span` those whose
// SQL has changed within that time.
UNWIND $wanted.ids AS id
MATCH (dataset:Dataset {id: id})
UNWIND [(dataset)<-[:READS]-(job)
  WHERE (job.runs > 2 OR job.shared_names IS NOT NULL) AND job.listed_in IS NOT NULL | job] AS job
WITH job, job.id AS id, collect(dataset) AS datasets
CALL (id) {
  MATCH (last:Statement)
  USING INDEX SEEK last:Statement(reader, time)
  WHERE last.reader = id AND last.time IS NOT NULL AND last.replaces_reads
  RETURN last ORDER BY last.reader DESC, last.time DESC LIMIT 1
}
CALL (job, id, datasets, last) {
  WITH CASE WHEN NOT $wanted.of_columns THEN [(last)-[:READ]->(read) | read]
    WHEN $wanted.sql_span IS NULL OR job.earlier_sql_at > job.time - $wanted.sql_span THEN []
    ELSE datasets END AS left_out
  UNWIND [dataset IN datasets WHERE job.runs > 2 AND NOT dataset IN left_out] AS dataset
  RETURN id AS reader, false AS is_pair, dataset
  UNION ALL
  UNWIND CASE WHEN job.shared_names IS NOT NULL THEN [(last)-[:STATES]->(pair) WHERE pair.job <> id | pair.id] END AS pair
  UNWIND datasets AS dataset
  RETURN pair AS reader, true AS is_pair, dataset
}
WITH reader, is_pair, collect(DISTINCT dataset.id) AS ids
RETURN collect([reader, is_pair, ids])
