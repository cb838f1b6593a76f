// Returns each tag of the entries of $listings, and how many have it.
MATCH (entry:Entry)
USING INDEX SEEK entry:Entry(listing)
WHERE entry.listing IN $listings AND NOT coalesce(entry.hidden_since <= $hidden_until, false)
UNWIND entry.tags AS tag
RETURN tag, count(*)
ORDER BY tag
