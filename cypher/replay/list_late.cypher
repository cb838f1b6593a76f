// Returns up to $limit events that were applied while a replay was under way.
MATCH (event:Event)
USING INDEX SEEK event:Event(late)
WHERE event.late >= 0
RETURN event.id
LIMIT $limit
