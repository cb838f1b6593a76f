// Returns the number of migrations that the store has had.
OPTIONAL MATCH (store:LineageStore {id: 'store'})
RETURN coalesce(store.format, 0)
