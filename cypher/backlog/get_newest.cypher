CYPHER replan=skip
// Returns the last place in the backlog, at or before $until, that has an acknowledged event.
// What a commit is changing right now can read as null.
RETURN COLLECT {
  MATCH (pending:Pending)
  USING INDEX SEEK pending:Pending(since)
  WHERE pending.since <= $until
    AND coalesce(any(id IN pending.events WHERE NOT id IN pending.awaited), true)
  RETURN pending.since ORDER BY pending.since DESC LIMIT 1
}[0]
