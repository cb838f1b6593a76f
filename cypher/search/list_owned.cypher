// Returns user, label and key of the entries of $listings that one of $users owns.
MATCH (entry:Entry)
USING INDEX SEEK entry:Entry(listing)
WHERE entry.listing IN $listings
UNWIND [owner IN entry.owners WHERE owner IN $users] AS owner
RETURN owner, entry.label, entry.key
