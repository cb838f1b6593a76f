// As by_words, for the documents with a name that holds $text, the most read first.
MATCH (document:Entry)
USING INDEX SEEK document:Entry(listing)
WHERE document.listing = $listing AND NOT coalesce(document.hidden_since <= $hidden_until, false)
  AND any(name IN document.names WHERE name CONTAINS $text)
  AND all(pattern IN $filters WHERE any(facet IN document.facets WHERE facet =~ pattern))
WITH document ORDER BY document.reads DESC, document.key
WITH collect(document.key) AS keys
RETURN size(keys), [key IN keys[$offset..$offset + $limit] | [$label, key]]
