// $rows: {id, properties, columns: [[id, name]]}, listing only the columns that are new or respelled.
UNWIND $rows AS row
MERGE (dataset:Dataset {id: row.id})
SET dataset += row.properties
FOREACH (named IN row.columns |
  MERGE (column:Column {id: named[0]})
  SET column.name = named[1]
  MERGE (dataset)-[:HAS_COLUMN]->(column)
)
