// Returns name and category of each badge that an entry of $listings, or a column of it, has.
MATCH (entry:Entry)
USING INDEX SEEK entry:Entry(listing)
WHERE entry.listing IN $listings
UNWIND range(0, size(entry.badges) / 2 - 1) AS i
RETURN DISTINCT entry.badges[2 * i] AS name, entry.badges[2 * i + 1] AS category
ORDER BY name, category
