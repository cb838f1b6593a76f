// $rows: [source, target, pair].
UNWIND $rows AS row
MATCH (source:Column {id: row[0]}), (target:Column {id: row[1]})
CALL (source, target, row) {
  MATCH (source)-[edge:FEEDS]->(target)
  WHERE edge.pair = row[2] AND edge.sql IS NOT NULL
  DELETE edge
}
