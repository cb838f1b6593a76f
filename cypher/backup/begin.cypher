// Numbers a backup. Events that come from now on carry that number, and it leaves them out.
MATCH (store:LineageStore {id: 'store'})
SET store.backups = coalesce(store.backups, 0) + 1
RETURN store.backups
