// Deletes up to $limit pieces of work whose id starts with $prefix, and returns how many.
MATCH (work:LineageWork)
USING INDEX SEEK work:LineageWork(id)
WHERE work.id STARTS WITH $prefix
WITH work LIMIT $limit
DELETE work
RETURN count(*)
