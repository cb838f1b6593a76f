// $wanted: {words, ids, folders}. Returns [namespace, name] of the datasets that jobs have read, and that
// nothing has written, defined or loaded: those with one of the `words` as their last, those with the
// `ids`, and those in the `folders`, which are each a namespace's id and the start of a name.
CALL () {
  UNWIND $wanted.words AS word
  MATCH (dataset:Dataset)
  USING INDEX SEEK dataset:Dataset(last_word)
  WHERE dataset.last_word = word
  RETURN dataset
  UNION
  UNWIND $wanted.ids AS id
  MATCH (dataset:Dataset {id: id})
  RETURN dataset
  UNION
  UNWIND $wanted.folders AS folder
  WITH folder[0] AS namespace, toString(folder[1]) AS start
  MATCH (dataset:Dataset)
  USING INDEX SEEK dataset:Dataset(listing, sort_name)
  WHERE dataset.listing = namespace AND dataset.sort_name STARTS WITH start
  RETURN dataset
}
WITH dataset
WHERE COUNT { (dataset)<-[:WRITES]-() } = 0 AND COUNT { (dataset)<-[:DESCRIBES]-() } = 0
  AND COUNT { (dataset)<-[:READS]-() } > 0 AND dataset.loaded IS NULL
RETURN collect([dataset.namespace, dataset.name])
