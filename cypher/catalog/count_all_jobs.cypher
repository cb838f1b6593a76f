// Returns how many jobs are listed in the namespaces $listing.
MATCH (term:Term)
USING INDEX SEEK term:Term(listing, sort_name)
WHERE term.listing = $listing AND term.sort_name IS NOT NULL
RETURN sum(term.jobs)
