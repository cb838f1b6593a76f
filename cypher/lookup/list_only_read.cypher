// Returns [namespace, name] of the datasets whose `last_word` is among $ids, which jobs have read, and
// which nothing has written, defined or loaded.
UNWIND $ids AS id
MATCH (dataset:Dataset)
USING INDEX SEEK dataset:Dataset(last_word)
WHERE dataset.last_word = id AND dataset.loaded IS NULL AND COUNT { (dataset)<-[:WRITES]-() } = 0
  AND COUNT { (dataset)<-[:DESCRIBES]-() } = 0 AND COUNT { (dataset)<-[:READS]-() } > 0
RETURN collect([dataset.namespace, dataset.name])
