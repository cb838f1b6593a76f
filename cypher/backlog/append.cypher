CYPHER replan=skip
// $given.rows: [place, properties] of events. Stores those that are new, or that are being purged,
// as pending. Returns the ids of those whose sender must wait until they are applied.
MATCH (store:LineageStore {id: 'store'})
WITH store.backups AS backups
UNWIND $given.rows AS row
MERGE (event:Event {id: row[1].id})
FOREACH (_ IN CASE WHEN event.body IS NULL OR event.purged IS NOT NULL THEN [1] END |
  SET event:PendingEvent, event += row[1], event.since = timestamp() * 1000 + row[0],
    event.backups = backups, event.purged = null
)
RETURN collect(CASE WHEN event.awaited THEN event.id END)
