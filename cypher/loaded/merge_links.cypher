// $rows: [start, end, type, reverse type, properties].
UNWIND $rows AS row
MATCH (start:Loaded {`@id`: row[0]}), (end:Loaded {`@id`: row[1]})
MERGE (start)-[link:LINK {`@type`: row[2], `@reverse`: row[3]}]->(end)
SET link += row[4]
