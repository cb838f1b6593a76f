// $rows: [source, target, pair, seen, indirect, expression].
UNWIND $rows AS row
MATCH (source:Column {id: row[0]}), (target:Column {id: row[1]})
CREATE (source)-[:FEEDS {pair: row[2], seen: row[3], indirect: row[4], sql: row[5]}]->(target)
