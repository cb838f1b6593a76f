// $rows: {id, properties, columns: [[id, name]], aliases: [[id, properties]]}, listing only the
// columns and second names that are new or changed.
UNWIND $rows AS row
MERGE (dataset:Dataset {id: row.id})
SET dataset += row.properties
FOREACH (named IN row.columns |
  MERGE (column:Column {id: named[0]})
  SET column.name = named[1], column.dataset = row.id, column.dropped = row.properties.dropped
  MERGE (dataset)-[:HAS_COLUMN]->(column)
)
FOREACH (named IN row.aliases |
  MERGE (alias:Alias {id: named[0]})
  SET alias += named[1]
  MERGE (alias)-[:NAMES]->(dataset)
)
