// Returns those events among $ids that were acknowledged before the backup $backup began, and that
// are not being purged.
UNWIND $ids AS id
MATCH (event:Event {id: id})
WHERE event.most_edges IS NULL AND event.purged IS NULL AND coalesce(event.backups, 0) < $backup
RETURN collect([id])
