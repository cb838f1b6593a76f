// $rows: {id, key, loose_key, loaded: [key, namespace, name, loose name] or null, columns:
// [[id, name]], in_order: [name]}. Events name a dataset if they know it; databuilder spells its key.
// Returns the names of those that events name, and whose columns have changed.
UNWIND $rows AS row
MERGE (dataset:Dataset {id: row.id})
WITH row, dataset, coalesce(dataset.loaded_columns, []) <> coalesce(row.in_order, []) AS is_changed
SET dataset.loaded_columns = row.in_order, dataset.loaded = row.loaded, dataset.key = coalesce(row.loaded[0], row.key),
  dataset.loose_key = row.loose_key
FOREACH (loaded IN CASE WHEN dataset.summary IS NULL THEN [row.loaded] ELSE [] END |
  SET dataset.namespace = loaded[1], dataset.name = loaded[2], dataset.loose_name = loaded[3]
)
FOREACH (named IN row.columns |
  MERGE (column:Column {id: named[0]})
  SET column.loaded_name = named[1]
  MERGE (dataset)-[:HAS_COLUMN]->(column)
)
WITH dataset, is_changed WHERE is_changed AND dataset.summary IS NOT NULL
RETURN dataset.namespace, dataset.name
