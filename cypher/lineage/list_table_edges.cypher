CYPHER replan=skip
// $wanted: {ids, side, not_into, in_doubt}. Returns the edges on that side of the datasets `ids`, each as its two ends
// with their keys and its pair; then each pair with its summary, its columns from SQL, and why any
// later SQL of its job was not understood; then databuilder's column edges, as
// [source table, target table, target column, source column]. It leaves out the edges into a namespace
// that has the text `not_into`, and, if `in_doubt` is the generation's prefix, those downstream whose
// SQL is understood for their source.
WITH COLLECT {
  MATCH (job:Job)
  USING INDEX SEEK job:Job(unread_in)
  WHERE job.unread_in = $wanted.in_doubt
  MATCH (pair:Pair)
  USING INDEX SEEK pair:Pair(job)
  WHERE pair.job = job.id AND job.unread_at > pair.queries_seen
  RETURN pair.id
} AS since_unread
WITH COLLECT {
  UNWIND $wanted.ids AS id
  MATCH (dataset:Dataset {id: id})
  UNWIND CASE $wanted.side WHEN 'upstream' THEN [(far)-[edge:FEEDS]->(dataset) | [far, dataset, edge.pair]]
    ELSE [(dataset)-[edge:FEEDS]->(far) | [dataset, far, edge.pair]] END AS step
  WITH id, step WHERE $wanted.not_into IS NULL OR NOT step[1].namespace CONTAINS $wanted.not_into
  WITH id, step, CASE WHEN $wanted.in_doubt IS NOT NULL THEN step[2] END AS pair
  OPTIONAL MATCH (bound:SqlPair {id: pair})
  WITH step WHERE NOT coalesce(id IN bound.understood, false) OR pair IN since_unread
  RETURN step
} AS steps
// DISTINCT inside a COLLECT would also compare `steps`, once for each of its rows.
CALL (steps) {
  UNWIND steps AS step
  RETURN collect(DISTINCT step[2]) AS pairs, collect(DISTINCT step[1]) AS targets
}
RETURN COLLECT {
  UNWIND steps AS step
  WITH step[0] AS source, step[1] AS target, step[2] AS pair
  RETURN [source.key, source.namespace, source.name, target.key, target.namespace, target.name, pair]
}, COLLECT {
  UNWIND pairs AS id
  MATCH (pair:Pair {id: id})
  OPTIONAL MATCH (bound:SqlPair {id: id})
  OPTIONAL MATCH (job:Job {id: pair.job})
  RETURN [id, pair.summary, bound.summary, CASE WHEN job.unread_at > pair.queries_seen THEN job.unread_for END]
}, COLLECT {
  UNWIND targets AS target
  WITH target WHERE target.loaded IS NOT NULL
  MATCH (target)-[:HAS_COLUMN]->(column)<-[edge:FEEDS]-(origin)<-[:HAS_COLUMN]-(source)
  WHERE edge.pair = 'databuilder'
  RETURN [source.key, target.key, column.loaded_name, origin.loaded_name]
}
