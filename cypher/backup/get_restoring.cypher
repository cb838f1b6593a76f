// Returns whether a restore has begun and not ended.
MATCH (store:LineageStore {id: 'store'})
RETURN coalesce(store.restoring, false)
