// Returns the owners, and then the tags and badges, of the documents of $listing that have $text in them.
MATCH (document:Entry)
USING INDEX SEEK document:Entry(listing)
WHERE document.listing = $listing AND NOT coalesce(document.hidden_since <= $hidden_until, false)
UNWIND [owner IN document.owners | [owner, null]] + [tag IN document.tags | [null, tag]]
  + [i IN range(0, size(document.badges) / 2 - 1) | [null, document.badges[2 * i]]] AS found
WITH found WHERE toLower(coalesce(found[0], found[1])) CONTAINS $text
RETURN collect(DISTINCT found[0]), collect(DISTINCT found[1])
