// $rows: {id, properties, columns: [[id, name]], aliases: [[id, properties]], state_changed},
// listing only the columns and second names that are new or changed. Databuilder's key stays.
// A column carries its dataset's `dropped`, so that a walk need not look for it.
UNWIND $rows AS row
MERGE (dataset:Dataset {id: row.id})
SET dataset += row.properties
SET dataset.key = coalesce(dataset.loaded[0], dataset.key)
FOREACH (column IN CASE WHEN row.state_changed THEN [(dataset)-[:HAS_COLUMN]->(c) | c] ELSE [] END |
  SET column.dropped = row.properties.dropped
)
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
