// $wanted: {words, ids, folders, are_written}. Returns [namespace, name] of the datasets with one of the
// `words` as their last, with the `ids`, or in the `folders`, each a namespace's id and the start of a
// name. Unless they `are_written`, jobs have read them, and nothing has written, defined or loaded them.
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
WHERE CASE WHEN COUNT { (dataset)<-[:WRITES]-() } > 0 THEN $wanted.are_written AND dataset.dropped IS NULL
  ELSE NOT $wanted.are_written AND dataset.loaded IS NULL AND COUNT { (dataset)<-[:DESCRIBES]-() } = 0
    AND COUNT { (dataset)<-[:READS]-() } > 0 END
RETURN collect([dataset.namespace, dataset.name])
