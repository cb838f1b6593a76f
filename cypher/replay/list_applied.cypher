// Returns those events among $ids that the generation $generation must have. The projector marks a
// pending one as late once it has applied it.
UNWIND $ids AS id
MATCH (event:Event {id: id})
USING INDEX SEEK event:Event(id)
WHERE event.fault IS NULL AND NOT coalesce(event.purged <= $generation, false)
  AND (COUNT { (event)-[:PART_OF]->() } > 0 OR (event.most_edges IS NULL
    AND COUNT { MATCH (pending:Pending {since: event.since}) WHERE event.id IN pending.events } = 0))
RETURN id
