CYPHER replan=skip
// $wanted: {written, read, columns, nested}. Returns the pairs with SQL that write the datasets
// `written`, and those that read or write the datasets `read` and filter by one of the set `columns`:
// each as its id, its columns from SQL, its output, its time and its job. It then returns [dataset, name] of
// the nested columns of the datasets `nested`.
CALL () {
  UNWIND $wanted.written AS id
  MATCH (dataset:Dataset {id: id})
  UNWIND [(dataset)<-[edge:FEEDS]-() | edge.pair] AS pair
  RETURN collect(DISTINCT pair) AS writers
}
CALL () {
  UNWIND $wanted.read AS id
  MATCH (dataset:Dataset {id: id})
  UNWIND [(dataset)-[edge:FEEDS]-() | edge.pair] AS pair
  RETURN collect(DISTINCT pair) AS readers
}
RETURN COLLECT {
  UNWIND [id IN writers | [id, true]] + [id IN readers | [id, false]] AS near
  MATCH (bound:SqlPair {id: near[0]})
  // The graph that answers during an upgrade has no `filters`.
  WHERE bound.filters IS NULL OR any(id IN bound.filters WHERE near[1] OR $wanted.columns[id])
  MATCH (pair:Pair {id: near[0]})
  OPTIONAL MATCH (job:Job {id: pair.job})
  RETURN [near[0], bound.summary, pair.output, pair.queries_seen, job.namespace, job.name, job.state, job.time]
}, COLLECT {
  UNWIND $wanted.nested AS id
  MATCH (dataset:Dataset {id: id})
  UNWIND [(dataset)-[:HAS_COLUMN]->(column) | coalesce(column.name, column.loaded_name)] AS name
  WITH dataset, name WHERE name CONTAINS '.'
  RETURN [dataset.id, name]
}
