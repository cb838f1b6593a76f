// Returns the keys of the documents of $listing that have one of $badges as a tag or a badge, or whose
// columns do.
MATCH (document:Entry)
USING INDEX SEEK document:Entry(listing)
WHERE document.listing = $listing AND any(text IN document.badges + document.tags WHERE text IN $badges)
RETURN document.key
