// Returns the store's generations.
OPTIONAL MATCH (store:LineageStore {id: 'store'})
RETURN store.live, store.building, store.cursor, store.replayed, store.obsolete
