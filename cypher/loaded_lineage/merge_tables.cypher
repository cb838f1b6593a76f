// $rows: {id, key, loose_key, loaded: [key, namespace, name, loose name] or null, columns:
// [[id, name]]}. Events name a dataset if they know it; databuilder spells its key.
UNWIND $rows AS row
MERGE (dataset:Dataset {id: row.id})
SET dataset.loaded = row.loaded, dataset.key = coalesce(row.loaded[0], row.key),
  dataset.loose_key = row.loose_key
FOREACH (loaded IN CASE WHEN dataset.summary IS NULL THEN [row.loaded] ELSE [] END |
  SET dataset.namespace = loaded[1], dataset.name = loaded[2], dataset.loose_name = loaded[3]
)
FOREACH (named IN row.columns |
  MERGE (column:Column {id: named[0]})
  SET column.loaded_name = named[1]
  MERGE (dataset)-[:HAS_COLUMN]->(column)
)
