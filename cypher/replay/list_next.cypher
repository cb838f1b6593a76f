// Returns the first $limit events after the id $after that the generation $generation must have.
// It leaves out the late ones, and those that will be once they are applied.
MATCH (event:Event)
USING INDEX SEEK event:Event(id)
WHERE event.id > $after AND event.late IS NULL
  AND event.fault IS NULL AND NOT coalesce(event.purged <= $generation, false)
  AND (COUNT { (event)-[:PART_OF]->() } > 0 OR (event.most_edges IS NULL
    AND COUNT { MATCH (pending:Pending {since: event.since}) WHERE event.id IN pending.events } = 0))
RETURN event.id
ORDER BY event.id
LIMIT $limit
