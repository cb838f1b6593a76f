// Returns the number of documents of $listing that match the query $lucene and every pattern of
// $filters, and label and key of a page of them: one named $text first, then by score and use.
CALL db.index.fulltext.queryNodes('lineage_search', $lucene) YIELD node AS document, score
WHERE document.listing = $listing AND NOT coalesce(document.hidden_since <= $hidden_until, false)
  AND all(pattern IN $filters WHERE any(facet IN document.facets WHERE facet =~ pattern))
WITH document ORDER BY $text IN document.names DESC, score * (1 + log10(1 + document.reads) / 4) DESC, document.key
WITH collect(document.key) AS keys
RETURN size(keys), [key IN keys[$offset..$offset + $limit] | [$label, key]]
