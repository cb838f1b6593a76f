// Notes whether a restore is under way. $restoring is true or null.
MATCH (store:LineageStore {id: 'store'})
SET store.restoring = $restoring
