// Returns id and tries of the wide event that comes next: acknowledged ones first, then by age.
MATCH (event:PendingEvent)
USING INDEX SEEK event:PendingEvent(wide)
WHERE event.wide = true
RETURN event.id, coalesce(event.tries, 0)
ORDER BY coalesce(event.awaited, false), event.since
LIMIT 1
