// Returns how many turns have been taken at the write lock.
OPTIONAL MATCH (store:LineageStore {id: 'store'})
RETURN coalesce(store.writes, 0)
