// Returns those events among $ids that were acknowledged before the backup $backup began, and that
// are not being purged, each as [id, whether it is applied, arrival, the targets that have had it].
UNWIND $ids AS id
MATCH (event:Event {id: id})
WHERE event.most_edges IS NULL AND event.purged IS NULL AND coalesce(event.backups, 0) < $backup
WITH id, event,
  EXISTS { MATCH (pending:Pending {since: event.since}) WHERE event.id IN pending.events } AS is_pending
RETURN collect([id, NOT is_pending AND event.fault IS NULL, event.arrival, coalesce(event.sent_to, [])])
