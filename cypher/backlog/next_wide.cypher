// Returns id and tries of the wide event that comes next, unless someone has the lease $held_by:
// one that is begun, then the acknowledged ones, and of those the oldest.
MATCH (pending:Pending)
USING INDEX SEEK pending:Pending(since)
WHERE pending.since >= 0
  AND NOT EXISTS { MATCH (lease:LineageLease {id: $held_by}) WHERE lease.until >= timestamp() }
WITH pending, head([id IN pending.events WHERE id IN pending.wide]) AS first
UNWIND [id IN pending.wide WHERE id IN pending.events] AS id
MATCH (event:Event {id: id})
RETURN id, coalesce(event.tries, 0)
ORDER BY event.tries IS NULL, id IN pending.awaited, pending.since, id <> first
LIMIT 1
