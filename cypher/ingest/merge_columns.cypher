// $rows: [dataset, new, respelled], the last two lists of [id, name]. Only databuilder can have
// made a column that is new to events.
UNWIND $rows AS row
MATCH (dataset:Dataset {id: row[0]})
WITH row, dataset, dataset.loaded IS NOT NULL AS is_loaded
FOREACH (named IN CASE WHEN NOT is_loaded THEN row[1] END |
  CREATE (dataset)-[:HAS_COLUMN]->(:Column {id: named[0], name: named[1]})
)
FOREACH (named IN CASE WHEN is_loaded THEN row[1] + row[2] ELSE row[2] END |
  MERGE (column:Column {id: named[0]})
  SET column.name = named[1]
  MERGE (dataset)-[:HAS_COLUMN]->(column)
)
