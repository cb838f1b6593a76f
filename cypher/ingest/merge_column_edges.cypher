// $rows: [source, target, pair, seen, indirect]. `seen` is null where the pair's own time holds.
UNWIND $rows AS row
MATCH (source:Column {id: row[0]}), (target:Column {id: row[1]})
MERGE (source)-[edge:FEEDS {pair: row[2], indirect: row[4]}]->(target)
SET edge.seen = row[3]
