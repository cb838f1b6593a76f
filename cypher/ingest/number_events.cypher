// $rows: ids of events that are now applied. Numbers them, if the store has a target to forward to.
MATCH (store:LineageStore {id: 'store'})
WHERE store.arrived IS NOT NULL
WITH store, store.arrived AS before, COLLECT {
  UNWIND $rows AS id
  MATCH (event:Event {id: id})
  WHERE event.arrival IS NULL
  RETURN event
} AS events
SET store.arrived = before + size(events)
FOREACH (place IN range(1, size(events)) |
  FOREACH (event IN [events[place - 1]] | SET event.arrival = before + place)
)
