// Returns up to $limit events that a generation after $after, up to $until, is the first to lack.
MATCH (event:Event)
USING INDEX SEEK event:Event(purged)
WHERE event.purged > $after AND event.purged <= $until
RETURN event.id
LIMIT $limit
