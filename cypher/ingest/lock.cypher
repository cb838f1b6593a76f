// Takes the store's write lock until the transaction ends.
MERGE (store:LineageStore {id: 'store'})
SET store.writes = coalesce(store.writes, 0) + 1
