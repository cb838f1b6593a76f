// Gives a store that has no live generation its first: at once if it has no event, else by a
// replay, which starts by deleting whatever an older format had derived.
MATCH (store:LineageStore {id: 'store'})
SET store.writes = store.writes + 1
WITH store WHERE store.live IS NULL AND store.building IS NULL
WITH store, EXISTS { (:Event) } AS has_events
SET store.live = CASE WHEN has_events THEN null ELSE 1 END,
  store.obsolete = CASE WHEN has_events THEN '' END
