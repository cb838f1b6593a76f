// Returns the keys of the documents of $listing that have, or whose columns have, one of $badges.
MATCH (document:Entry)
USING INDEX SEEK document:Entry(listing)
WHERE document.listing = $listing AND any(text IN document.badges WHERE text IN $badges)
RETURN document.key
