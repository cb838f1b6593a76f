// Returns the stored terms among $ids, in that order.
UNWIND $ids AS id
MATCH (term:Term {id: id})
RETURN term.name, term.created, term.uri_time, term.uri, term.datasets, term.jobs
