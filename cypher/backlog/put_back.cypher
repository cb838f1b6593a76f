// Puts those events among $ids that are set aside back into the backlog, and returns them. No reader
// waits for them.
UNWIND $ids AS id
MATCH (event:Event {id: id})
WHERE event.fault IS NOT NULL
REMOVE event:SetAsideEvent, event.fault
SET event:PendingEvent, event.since = timestamp() * 1000, event.wide = true, event.awaited = true
RETURN id
