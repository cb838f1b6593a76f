// Returns a page of the terms of one kind, $listing, by name.
MATCH (term:Term)
USING INDEX SEEK term:Term(listing, sort_name)
WHERE term.listing = $listing AND term.sort_name IS NOT NULL
WITH term
ORDER BY term.listing, term.sort_name, term.id SKIP $offset LIMIT $limit
RETURN term.name, term.created, term.uri_time, term.uri, term.datasets, term.jobs
