CYPHER replan=skip
// Returns the place in the backlog of the last acknowledged event at or before $until, or null.
RETURN COLLECT {
  MATCH (event:PendingEvent)
  USING INDEX SEEK event:PendingEvent(since)
  WHERE event.since <= $until AND event.awaited IS NULL
  RETURN event.since ORDER BY event.since DESC LIMIT 1
}[0]
