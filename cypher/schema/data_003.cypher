// Asks for an entry for each dataset that is already stored.
MATCH (dataset:Dataset)
WHERE dataset.summary IS NOT NULL AND dataset.id =~ '[0-9a-f]{36}'
CALL (dataset) {
  MERGE (entry:Entry {id: dataset.id})
  SET entry.label = 'Table', entry.key = dataset.key, entry.stale = left(dataset.id, 4)
} IN TRANSACTIONS OF 2000 ROWS
