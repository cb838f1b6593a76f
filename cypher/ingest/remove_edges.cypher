// $rows: [source, target, pair, indirect], between datasets (`indirect` is false) or columns.
UNWIND $rows AS row
MATCH (source:Dataset|Column {id: row[0]}), (target:Dataset|Column {id: row[1]})
CALL (source, target, row) {
  MATCH (source)-[edge:FEEDS]->(target)
  WHERE edge.pair = row[2] AND coalesce(edge.indirect, false) = row[3] AND edge.sql IS NULL
  DELETE edge
}
