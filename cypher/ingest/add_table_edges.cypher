// $rows: [source, target, pair, seen]. `seen` is null where the pair's own time holds.
UNWIND $rows AS row
MATCH (source:Dataset {id: row[0]}), (target:Dataset {id: row[1]})
CREATE (source)-[:FEEDS {pair: row[2], seen: row[3]}]->(target)
