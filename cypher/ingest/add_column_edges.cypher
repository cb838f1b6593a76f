// $rows: [source, target, pair, seen, indirect]. `seen` is null where the pair's own time holds.
UNWIND $rows AS row
MATCH (source:Column {id: row[0]}), (target:Column {id: row[1]})
CREATE (source)-[:FEEDS {pair: row[2], seen: row[3], indirect: row[4]}]->(target)
