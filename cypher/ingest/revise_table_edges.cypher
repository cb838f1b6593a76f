// $rows: as for add_table_edges, of edges that stand and have another `seen`.
UNWIND $rows AS row
MATCH (source:Dataset {id: row[0]}), (target:Dataset {id: row[1]})
MERGE (source)-[edge:FEEDS {pair: row[2]}]->(target)
SET edge.seen = row[3]
