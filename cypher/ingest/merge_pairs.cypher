// $rows: {id, properties, statements: [[id, properties]]}: a pair, and its revised statements.
UNWIND $rows AS row
MERGE (pair:Pair {id: row.id})
SET pair += row.properties
FOREACH (said IN row.statements |
  MERGE (statement:Statement {id: said[0]})
  MERGE (statement)-[states:STATES]->(pair)
  SET states += said[1]
)
