// Returns up to $limit stale documents of the generation $prefix, those marked first at the top:
// label, key, owners, and its marks.
// A SET that computes a property from itself takes the node's lock before it reads; a bare copy does
// not. This waits until all of the commit that marked a document is visible. Every statement locks
// documents in the order of their ids.
MATCH (document:Entry)
USING INDEX SEEK document:Entry(stale)
WHERE document.stale STARTS WITH $prefix
WITH document ORDER BY document.stale LIMIT $limit
WITH document ORDER BY document.id
SET document.marked = document.marked + ''
WITH document WHERE document.stale IS NOT NULL
RETURN collect([
  document.label, document.key, coalesce(document.owners, []), document.stale, document.marked
])
