// Returns the keys of the entries of $listing that have, or whose columns have, one of $badges.
MATCH (entry:Entry)
USING INDEX SEEK entry:Entry(listing)
WHERE entry.listing = $listing AND any(text IN entry.badges WHERE text IN $badges)
RETURN entry.key
