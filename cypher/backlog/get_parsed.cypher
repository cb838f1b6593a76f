CYPHER replan=skip
// Returns the ids and the parsed forms of the events that wait together with those in $ids, and
// [id, limit on edges] of the latter.
UNWIND $ids AS id
MATCH (event:Event {id: id})
WITH event.since AS since, collect([id, event.most_edges]) AS limits
MATCH (pending:Pending {since: since})
USING INDEX SEEK pending:Pending(since)
RETURN pending.events, pending.parsed, limits
