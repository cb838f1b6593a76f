// Leaves the events $ids out of the generation $generation and later ones. One that is still pending
// came after the purge began, and stays.
UNWIND $ids AS id
MATCH (event:Event {id: id})
WHERE NOT EXISTS { MATCH (pending:Pending {since: event.since}) WHERE event.id IN pending.events }
REMOVE event:SetAsideEvent, event.fault
SET event.purged = coalesce(event.purged, $generation)
