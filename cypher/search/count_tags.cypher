// Returns each tag of the documents of $listings, and how many have it.
MATCH (document:Entry)
USING INDEX SEEK document:Entry(listing)
WHERE document.listing IN $listings AND NOT coalesce(document.hidden_since <= $hidden_until, false)
UNWIND document.tags AS tag
RETURN tag, count(*)
ORDER BY tag
