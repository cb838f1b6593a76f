// Returns for each of the events $ids that is stored whether it is pending, and its fault.
// One that a commit is refusing right now has lost its label, and must not pass for applied.
UNWIND $ids AS id
MATCH (event:Event {id: id})
RETURN id, event:PendingEvent OR (event.fault IS NULL AND NOT EXISTS { (event)-[:PART_OF]->() }),
  event.fault
