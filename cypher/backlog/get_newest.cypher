CYPHER replan=skip
// Returns the last place in the backlog, at or before $until, that has an acknowledged event.
RETURN COLLECT {
  MATCH (pending:Pending)
  USING INDEX SEEK pending:Pending(since)
  WHERE pending.since <= $until AND any(id IN pending.events WHERE NOT id IN pending.awaited)
  RETURN pending.since ORDER BY pending.since DESC LIMIT 1
}[0]
