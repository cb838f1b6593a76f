CYPHER replan=skip
// $wanted: {tables, pairs}. Returns for each table its id, what SQL says of it, its summary and
// databuilder's columns; then for each pair its id, its columns from SQL and its summary.
RETURN COLLECT {
  UNWIND $wanted.tables AS id
  OPTIONAL MATCH (table:SqlTable {id: id})
  OPTIONAL MATCH (dataset:Dataset {id: id})
  RETURN [id, table.summary, dataset.summary, dataset.loaded_columns]
}, COLLECT {
  UNWIND $wanted.pairs AS id
  OPTIONAL MATCH (bound:SqlPair {id: id})
  OPTIONAL MATCH (pair:Pair {id: id})
  RETURN [id, bound.summary, pair.summary]
}
