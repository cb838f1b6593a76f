CYPHER replan=skip
// $given: {events, pending, ids}: the properties of events, those of the backlog's node for them, and
// their ids in order. Stores those that are new, or that are being purged; one with a `fault` is set
// aside at once. Returns the ids of all events whose sender must wait until they are applied.
MATCH (store:LineageStore {id: 'store'})
WITH store.backups AS backups
CALL (backups) {
  UNWIND $given.events AS given
  MERGE (event:Event {id: given.id})
  WITH event, given WHERE event.body IS NULL OR event.purged IS NOT NULL
  SET event += given, event.since = timestamp() * 1000, event.backups = backups, event.purged = null
  FOREACH (_ IN CASE WHEN given.fault IS NOT NULL THEN [1] END |
    SET event:SetAsideEvent, event.most_edges = null
  )
  RETURN collect(CASE WHEN given.fault IS NULL THEN given.id END) AS new
}
FOREACH (_ IN new[..1] |
  CREATE (pending:Pending {since: timestamp() * 1000})
  SET pending += $given.pending, pending.events = [id IN $given.ids WHERE id IN new]
)
RETURN COLLECT {
  MATCH (pending:Pending)
  USING INDEX SEEK pending:Pending(since)
  WHERE pending.since >= 0
  UNWIND [id IN pending.awaited WHERE id IN pending.events] AS id
  RETURN id
}
