CYPHER replan=skip
// $given: `events`, each as its properties and its run's key; their `ids` in order, and those of the
// `heavy` ones; `pending`, the properties of the backlog's node for them; `runs`, the keys, and the
// ids of their `statements`; `pairs` as [event, pair] and `claims` as [event, location, table]; the
// limits in `most`; and the `format` and the `live` generation that the ids are of.
// Stores those that are new, or that are being purged; one with a `fault` is set aside at once. It
// takes none if the backlog is full, or if the store is not as given. Returns whether it took them, the
// store's format and live generation, how many events were pending, and the ids of all that are awaited.
MATCH (found:LineageStore {id: 'store'})
WITH found {.format, .live, .live_rules, .backups} AS store
CALL () {
  MATCH (pending:Pending)
  USING INDEX SEEK pending:Pending(since)
  WHERE pending.since >= 0
  RETURN sum(size(pending.events)) AS waiting, sum(pending.weight) AS weight,
    collect(pending.sizes) AS sizes
}
// A size is [run's key, likeness, inputs, outputs, other edges], and like ones count once.
CALL (sizes) {
  CALL (sizes) {
    UNWIND sizes + [$given.pending.sizes] AS listed
    UNWIND [at IN range(0, size(listed) - 1, 5) WHERE listed[at] IN $given.runs] AS at
    RETURN listed[at..at + 5] AS size
    UNION
    UNWIND range(0, size($given.runs) - 1) AS at
    MATCH (statement:Statement {id: $given.statements[at]})
    RETURN [$given.runs[at], 0] + statement.size AS size
  }
  WITH size[0] AS run, sum(size[2]) AS inputs, sum(size[3]) AS outputs, sum(size[4]) AS others
  WITH run, inputs * outputs + others AS edges, inputs + outputs AS datasets
  WHERE edges > $given.most.edges OR edges + datasets > $given.most.rows
  RETURN collect(run) AS large_runs
}
WITH store, waiting, large_runs, [id IN $given.heavy WHERE weight >= $given.most.weight] AS heavy
WITH store, waiting, large_runs, $given.pending.wide + heavy + COLLECT {
  UNWIND $given.pairs AS stated
  MATCH (pair:Pair {id: stated[1]})
  WHERE size(pair.summary) > $given.most.pair_bytes
  RETURN stated[0]
} + COLLECT {
  UNWIND $given.claims AS claim
  MATCH (location:Location {id: claim[1]})
  WHERE coalesce(location.dataset, '') <> claim[2]
    AND COUNT { (location)<-[:FOLLOWS]-() } > $given.most.followers
  RETURN claim[0]
} AS slow, waiting < $given.most.pending AND coalesce(store.format, 0) <= $given.format
  AND [store.live, coalesce(store.live_rules, '')] = $given.live AS is_taken
CALL (store, large_runs, slow, is_taken) {
  WITH store.backups AS backups
  UNWIND CASE WHEN is_taken THEN $given.events END AS row
  WITH backups, row[0] AS given, row[0].id IN slow OR row[1] IN large_runs AS is_awaited
  MERGE (event:Event {id: given.id})
  WITH backups, event, given, is_awaited WHERE event.body IS NULL OR event.purged IS NOT NULL
  SET event += given, event.since = timestamp() * 1000, event.backups = backups, event.purged = null,
    event.most_edges = CASE WHEN is_awaited AND given.fault IS NULL THEN $given.most.edges END
  FOREACH (_ IN CASE WHEN given.fault IS NOT NULL THEN [1] END | SET event:SetAsideEvent)
  RETURN collect(CASE WHEN given.fault IS NULL THEN given.id END) AS new,
    collect(CASE WHEN is_awaited THEN given.id END) AS awaited
}
FOREACH (_ IN new[..1] |
  CREATE (pending:Pending {since: timestamp() * 1000, awaited: awaited})
  SET pending += $given.pending, pending.events = [id IN $given.ids WHERE id IN new]
)
RETURN is_taken, store.format, store.live, store.live_rules, waiting, COLLECT {
  MATCH (pending:Pending)
  USING INDEX SEEK pending:Pending(since)
  WHERE pending.since >= 0
  UNWIND [id IN pending.awaited WHERE id IN pending.events] AS id
  RETURN id
}
