// Returns for each of the events $ids that is stored whether it is pending, and its fault.
// One that a commit is refusing or setting aside right now must not pass for applied.
UNWIND $ids AS id
MATCH (event:Event {id: id})
RETURN id, event.tries IS NOT NULL
  OR EXISTS { MATCH (pending:Pending {since: event.since}) WHERE id IN pending.events }
  OR (event.fault IS NULL AND NOT EXISTS { (event)-[:PART_OF]->() }), event.fault
