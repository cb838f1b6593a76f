// Returns up to $limit stale documents of the generation $prefix, those marked first at the top:
// label, key, owners, and its marks.
MATCH (document:Entry)
USING INDEX SEEK document:Entry(stale)
WHERE document.stale STARTS WITH $prefix
WITH document ORDER BY document.stale LIMIT $limit
RETURN collect([
  document.label, document.key, coalesce(document.owners, []), document.stale, document.marked
])
