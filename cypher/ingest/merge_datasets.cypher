// $rows: [id, properties]. Databuilder's key stays.
UNWIND $rows AS row
MERGE (dataset:Dataset {id: row[0]})
SET dataset += row[1]
FOREACH (key IN CASE WHEN row[1].key IS NOT NULL THEN dataset.loaded[..1] END | SET dataset.key = key)
