CYPHER replan=skip
// Returns how many events are pending; the age in ms of the oldest, and of the oldest that is
// acknowledged; the weight of those that are not wide; and how many events are set aside.
MATCH (pending:Pending)
USING INDEX SEEK pending:Pending(since)
WHERE pending.since >= 0
WITH pending, pending.events AS ids, timestamp() - pending.since / 1000 AS age
WITH sum(size(ids)) AS events, max(age) AS oldest,
  max(CASE WHEN any(id IN ids WHERE NOT id IN pending.awaited) THEN age END) AS acknowledged,
  sum(CASE WHEN any(id IN ids WHERE NOT id IN pending.wide) THEN pending.weight END) AS weight
RETURN events, oldest, acknowledged, weight, COUNT { (:SetAsideEvent) }
