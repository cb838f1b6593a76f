CYPHER replan=skip
// $wanted: {runs: [[run, statement]], pairs, claims: [[location, table]], pair_bytes, followers}.
// Returns the store's format, its live generation and the number of pending events; then for each
// run the sizes of its statement and of its pending events; then the pairs that are wide; then the
// claims that would take a location with many followers from another table.
MATCH (store:LineageStore {id: 'store'})
RETURN store.format, store.live, store.live_rules, COUNT { (:PendingEvent) }, COLLECT {
  UNWIND $wanted.runs AS run
  RETURN [run[0], COLLECT {
    MATCH (statement:Statement {id: run[1]})
    RETURN coalesce(statement.size, [])
  } + COLLECT {
    MATCH (event:PendingEvent)
    USING INDEX SEEK event:PendingEvent(run)
    WHERE event.run = run[0] AND event.size IS NOT NULL
    RETURN DISTINCT event.size
  }]
}, COLLECT {
  UNWIND $wanted.pairs AS id
  MATCH (pair:Pair {id: id})
  WHERE size(pair.summary) > $wanted.pair_bytes
  RETURN id
}, COLLECT {
  UNWIND $wanted.claims AS claim
  MATCH (location:Location {id: claim[0]})
  WHERE coalesce(location.dataset, '') <> claim[1]
    AND COUNT { (location)<-[:FOLLOWS]-() } > $wanted.followers
  RETURN claim
}
