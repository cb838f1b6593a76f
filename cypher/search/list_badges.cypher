// Returns name and category of each badge that a document of $listings, or a column of it, has.
MATCH (document:Entry)
USING INDEX SEEK document:Entry(listing)
WHERE document.listing IN $listings
UNWIND range(0, size(document.badges) / 2 - 1) AS i
RETURN DISTINCT document.badges[2 * i] AS name, document.badges[2 * i + 1] AS category
ORDER BY name, category
