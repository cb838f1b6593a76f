// Puts those events among $ids that are set aside back into the backlog, and returns them. No reader
// waits for them.
UNWIND $ids AS id
MATCH (event:Event {id: id})
WHERE event.fault IS NOT NULL
REMOVE event:SetAsideEvent, event.fault
SET event.since = timestamp() * 1000
WITH collect(id) AS ids WHERE ids <> []
CREATE (:Pending {since: timestamp() * 1000, events: ids, wide: ids, awaited: ids})
WITH ids UNWIND ids AS id
RETURN id
