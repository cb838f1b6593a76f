CYPHER replan=skip
// $wanted: {runs, statements, pairs, claims: [[location, table]], pair_bytes, followers}. `runs` are
// the keys of the runs whose ids are in `statements`. Returns the store's format, its live generation
// and the number of pending events; then [key, likeness, size...] of those runs' pending events, and the
// same of their statements; then the pairs that are wide; then the claims that would take a location
// with many followers from another table.
CALL () {
  MATCH (pending:Pending)
  USING INDEX SEEK pending:Pending(since)
  WHERE pending.since >= 0
  WITH size(pending.events) AS events, coalesce(pending.sizes, []) AS sizes
  RETURN sum(events) AS events, collect(
    [at IN range(0, size(sizes) - 1, 5) WHERE sizes[at] IN $wanted.runs | sizes[at..at + 5]]
  ) AS sizes
}
MATCH (store:LineageStore {id: 'store'})
RETURN store.format, store.live, store.live_rules, events, [some IN sizes WHERE some <> []], COLLECT {
  UNWIND range(0, size($wanted.runs) - 1) AS at
  MATCH (statement:Statement {id: $wanted.statements[at]})
  WITH at, statement.size AS size WHERE size IS NOT NULL
  RETURN [$wanted.runs[at], null] + size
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
