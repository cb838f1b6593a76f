// Returns for each of the events $ids that is stored whether it is pending, and its fault.
UNWIND $ids AS id
MATCH (event:Event {id: id})
RETURN id, event:PendingEvent, event.fault
