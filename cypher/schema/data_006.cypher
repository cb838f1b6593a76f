// Gives up the generations that an earlier format made of events, so that they are replayed.
MATCH (store:LineageStore {id: 'store'})
SET store.writes = store.writes + 1
WITH store WHERE store.format < 6 AND EXISTS { (:Event) }
REMOVE store.live, store.live_rules, store.building, store.building_rules, store.cursor
