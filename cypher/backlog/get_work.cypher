CYPHER replan=skip
// $asked: {prefix, limit, except, held_by}. Returns the store's format, live generation and reservation, and
// [holder, has expired] of the projector's lease; then [ids, weight] of the oldest events that
// came together and are not wide, unless someone has the lease `held_by`; then whether wide work waits, whether
// search documents do, and whether the graph needs repair.
MATCH (store:LineageStore {id: 'store'})
WITH store, EXISTS {
  MATCH (lease:LineageLease {id: $asked.held_by}) WHERE lease.until >= timestamp()
} AS is_held
RETURN store.format, store.live, store.live_rules, store.reservation, COLLECT {
  MATCH (lease:LineageLease {id: 'projector'})
  WHERE lease.holder IS NOT NULL
  RETURN [lease.holder, lease.until < timestamp()]
}, COLLECT {
  MATCH (pending:Pending)
  USING INDEX SEEK pending:Pending(since)
  WHERE NOT is_held AND pending.since >= 0
  WITH pending, [id IN pending.events WHERE $asked.except[id] IS NULL AND NOT id IN pending.wide] AS ids
  WHERE ids <> []
  RETURN [ids, coalesce(pending.weight, 0)] ORDER BY pending.since LIMIT $asked.limit
}, store.reservation IS NOT NULL OR EXISTS {
  MATCH (pending:Pending)
  USING INDEX SEEK pending:Pending(since)
  WHERE pending.since >= 0 AND any(id IN pending.wide WHERE id IN pending.events)
} OR EXISTS {
  MATCH (work:LineageWork)
  USING INDEX SEEK work:LineageWork(id)
  WHERE work.id STARTS WITH $asked.prefix
}, EXISTS {
  MATCH (document:Entry)
  USING INDEX SEEK document:Entry(stale)
  WHERE document.stale STARTS WITH $asked.prefix
}, store.damaged IS NOT NULL
