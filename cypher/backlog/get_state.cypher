// Returns how many events are pending, the age of the oldest in ms, and how many are set aside.
RETURN COUNT { (:PendingEvent) }, timestamp() - COLLECT {
  MATCH (event:PendingEvent)
  USING INDEX SEEK event:PendingEvent(since)
  WHERE event.since >= 0
  RETURN event.since / 1000 ORDER BY event.since LIMIT 1
}[0], COUNT { (:SetAsideEvent) }
