// $rows: as for add_column_edges, of edges that stand and have another `seen`.
UNWIND $rows AS row
MATCH (source:Column {id: row[0]}), (target:Column {id: row[1]})
MERGE (source)-[edge:FEEDS {pair: row[2], indirect: row[4]}]->(target)
SET edge.seen = row[3]
