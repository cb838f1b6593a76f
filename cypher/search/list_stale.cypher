// Returns up to $limit stale documents of the generation $prefix, those marked first at the top:
// label, key, owners, and its marks.
MATCH (document:Entry)
USING INDEX SEEK document:Entry(stale)
WHERE document.stale STARTS WITH $prefix
RETURN document.label, document.key, coalesce(document.owners, []), document.stale, document.marked
ORDER BY document.stale
LIMIT $limit
