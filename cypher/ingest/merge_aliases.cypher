// $rows: [id, properties, dataset].
UNWIND $rows AS row
MATCH (dataset:Dataset {id: row[2]})
MERGE (alias:Alias {id: row[0]})
SET alias += row[1]
MERGE (alias)-[:NAMES]->(dataset)
