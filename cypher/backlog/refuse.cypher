// Deletes the event $id, which was never acknowledged.
MATCH (event:Event {id: $id})
WHERE event.most_edges IS NOT NULL AND NOT EXISTS { (event)-[:PART_OF]->() }
DELETE event
