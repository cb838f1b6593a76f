CYPHER replan=skip
// Takes the store's write lock until the transaction ends, and returns its format and generations.
MERGE (store:LineageStore {id: 'store'})
SET store.writes = coalesce(store.writes, 0) + 1
WITH store {.*} AS store
RETURN store.format, store.live, store.building, store.cursor, store.replayed, store.obsolete,
  store.live_rules, store.building_rules, store.reservation, store.damaged, store.outdated
