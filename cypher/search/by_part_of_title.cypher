// As by_words, for the entries with a name that holds $text, the most read first.
MATCH (entry:Entry)
USING INDEX SEEK entry:Entry(listing)
WHERE entry.listing = $listing AND NOT coalesce(entry.hidden_since <= $hidden_until, false)
  AND any(name IN entry.names WHERE name CONTAINS $text)
  AND all(pattern IN $filters WHERE any(facet IN entry.facets WHERE facet =~ pattern))
WITH entry ORDER BY entry.reads DESC, entry.key
WITH collect(entry.key) AS keys
RETURN size(keys), [key IN keys[$offset..$offset + $limit] | [$label, key]]
