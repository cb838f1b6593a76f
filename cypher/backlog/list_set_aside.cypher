// Returns id and fault of up to $limit events after the id $after that are set aside.
MATCH (event:SetAsideEvent)
USING INDEX SEEK event:SetAsideEvent(id)
WHERE event.id > $after
RETURN event.id, event.fault
ORDER BY event.id
LIMIT $limit
