// $rows: ids of events that are now applied. A replay that is under way must still take them.
MATCH (store:LineageStore {id: 'store'})
WHERE store.building IS NOT NULL
WITH store.writes AS turn
UNWIND $rows AS id
MATCH (event:Event {id: id})
SET event.late = turn
