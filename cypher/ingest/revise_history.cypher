// $rows: [statement, properties]: what a changed statement now says of a pair.
UNWIND $rows AS row
MATCH (statement:Statement {id: row[0]}), (pair:Pair {id: row[1].pair})
MERGE (statement)-[stated:STATES]->(pair)
SET stated += row[1]
