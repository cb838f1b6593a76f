// Returns the properties of the first $limit pieces of work whose id starts with $prefix.
MATCH (work:LineageWork)
USING INDEX SEEK work:LineageWork(id)
WHERE work.id STARTS WITH $prefix
WITH work ORDER BY work.id LIMIT $limit
RETURN properties(work)
