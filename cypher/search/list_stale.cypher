// Returns label, key and owners of up to $limit stale entries of the generation $prefix.
MATCH (entry:Entry)
USING INDEX SEEK entry:Entry(stale)
WHERE entry.stale = $prefix
RETURN entry.label, entry.key, coalesce(entry.owners, [])
LIMIT $limit
