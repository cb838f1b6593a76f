// Returns the number of entries of $listing that match the query $lucene and every pattern of
// $filters, and label and key of a page of them: one named $text first, then by score and use.
CALL db.index.fulltext.queryNodes('lineage_search', $lucene) YIELD node AS entry, score
WHERE entry.listing = $listing AND NOT coalesce(entry.hidden_since <= $hidden_until, false)
  AND all(pattern IN $filters WHERE any(facet IN entry.facets WHERE facet =~ pattern))
WITH entry ORDER BY $text IN entry.names DESC, score * (1 + log10(1 + entry.reads) / 4) DESC, entry.key
WITH collect(entry.key) AS keys
RETURN size(keys), [key IN keys[$offset..$offset + $limit] | [$label, key]]
