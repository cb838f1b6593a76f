// Says that the replay has taken the events $ids.
UNWIND $ids AS id
MATCH (event:Event {id: id})
REMOVE event.late
