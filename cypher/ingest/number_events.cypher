// $rows: ids of new events. Numbers them as they arrive, if the store has a target to forward to.
MATCH (store:LineageStore {id: 'store'})
WHERE store.arrived IS NOT NULL AND $rows IS NOT NULL
WITH store, store.arrived AS before
SET store.arrived = before + size($rows)
WITH before
UNWIND range(1, size($rows)) AS place
MATCH (event:Event {id: $rows[place - 1]})
SET event.arrival = before + place
