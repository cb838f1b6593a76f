// $rows: as for add_column_edges, of edges that stand and have another `seen`.
UNWIND $rows AS row
MATCH (source:Column {id: row[0]}), (target:Column {id: row[1]})
CALL (source, target, row) {
  MATCH (source)-[edge:FEEDS]->(target)
  WHERE edge.pair = row[2] AND edge.indirect = row[4] AND edge.sql IS NULL
  SET edge.seen = row[3]
}
