// Returns the summaries of the pairs with SQL that read or write the datasets $ids.
CALL () {
  UNWIND $ids AS id
  MATCH (dataset:Dataset {id: id})
  UNWIND [(dataset)-[edge:FEEDS]->() | edge.pair] AS read_by
  MATCH (pair:Pair {id: read_by})
  RETURN pair
  UNION
  MATCH (pair:Pair) USING INDEX SEEK pair:Pair(output) WHERE pair.output IN $ids
  RETURN pair
}
WITH pair WHERE pair.queries_seen IS NOT NULL
RETURN pair.summary
