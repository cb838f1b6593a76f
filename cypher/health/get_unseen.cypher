// Returns whether a restore is under way, and an upgrade; [id, fault] of the first $limit events that
// are set aside; the jobs of the generation $prefix that have ever had SQL which was not understood;
// and the summaries of the jobs of $source, which are those of `sync`.
MATCH (store:LineageStore {id: 'store'})
RETURN coalesce(store.restoring, false), coalesce(store.outdated, false), COLLECT {
  MATCH (event:SetAsideEvent)
  USING INDEX SEEK event:SetAsideEvent(id)
  WHERE event.id > ''
  RETURN [event.id, event.fault] ORDER BY event.id LIMIT $limit
}, COLLECT {
  MATCH (job:Job)
  USING INDEX SEEK job:Job(unread_in)
  WHERE job.unread_in = $prefix
  RETURN [job.namespace, job.name]
}, COLLECT {
  MATCH (job:Job)
  USING INDEX SEEK job:Job(source)
  WHERE job.source = $source
  RETURN job.summary
}
