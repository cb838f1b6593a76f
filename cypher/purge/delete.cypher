// Deletes the events $ids. Setting a property takes an event's lock: one that is sent again stays.
UNWIND $ids AS id
MATCH (event:Event {id: id})
SET event.purged = event.purged + 0
WITH event WHERE event.purged IS NOT NULL
DETACH DELETE event
