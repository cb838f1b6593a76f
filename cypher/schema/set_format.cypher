// Records that migration $format is done. Another server may have got further meanwhile.
MERGE (store:LineageStore {id: 'store'})
SET store.writes = coalesce(store.writes, 0) + 1
SET store.format = CASE WHEN store.format > $format THEN store.format ELSE $format END
