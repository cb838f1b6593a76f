// Returns label, key and owners of up to $limit stale documents of the generation $prefix.
MATCH (document:Entry)
USING INDEX SEEK document:Entry(stale)
WHERE document.stale = $prefix
RETURN document.label, document.key, coalesce(document.owners, [])
LIMIT $limit
