CYPHER replan=skip
// $wanted: {ids, pairs, readers, nested}. With `pairs`, returns those with SQL that write the
// datasets `ids`, and with `readers` those that read them: each as its id, its columns from SQL, its
// output, its time and its job. With `nested`, it then returns [dataset, name] of their nested columns.
WITH COLLECT {
  UNWIND $wanted.ids AS id
  MATCH (dataset:Dataset {id: id})
  RETURN dataset
} AS datasets
CALL (datasets) {
  UNWIND CASE WHEN $wanted.pairs THEN datasets END AS dataset
  UNWIND [(dataset)<-[edge:FEEDS]-() | edge.pair]
    + CASE WHEN $wanted.readers THEN [(dataset)-[edge:FEEDS]->() | edge.pair] ELSE [] END AS id
  RETURN collect(DISTINCT id) AS pairs
}
RETURN COLLECT {
  UNWIND pairs AS id
  MATCH (bound:SqlPair {id: id})
  MATCH (pair:Pair {id: id})
  OPTIONAL MATCH (job:Job {id: pair.job})
  RETURN [id, bound.summary, pair.output, pair.queries_seen, job.namespace, job.name, job.state, job.time]
}, COLLECT {
  UNWIND CASE WHEN $wanted.nested THEN datasets END AS dataset
  UNWIND [(dataset)-[:HAS_COLUMN]->(column) | coalesce(column.name, column.loaded_name)] AS name
  WITH dataset, name WHERE name CONTAINS '.'
  RETURN [dataset.id, name]
}
