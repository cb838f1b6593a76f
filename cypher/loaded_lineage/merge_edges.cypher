// $rows: [source, target, seen], between datasets or columns. An end that a replay has not come
// to yet gets the edge when it does.
UNWIND $rows AS row
MATCH (source:Dataset|Column {id: row[0]}), (target:Dataset|Column {id: row[1]})
MERGE (source)-[edge:FEEDS {pair: 'databuilder'}]->(target)
SET edge.seen = row[2], edge.indirect = CASE WHEN source:Column THEN false END
