// Returns those events among $ids that the generation $generation must have. The projector marks a
// pending one as late once it has applied it.
UNWIND $ids AS id
MATCH (event:Event {id: id})
USING INDEX SEEK event:Event(id)
WHERE event.fault IS NULL AND NOT coalesce(event.purged <= $generation, false)
  AND (event.since IS NULL OR EXISTS { (event)-[:PART_OF]->() })
RETURN id
