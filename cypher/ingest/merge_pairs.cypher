// $rows: [id, properties].
UNWIND $rows AS row
MERGE (pair:Pair {id: row[0]})
SET pair += row[1]
