// Returns each of the tables $ids with each earlier key of its that has edits.
UNWIND $ids AS id
MATCH (earlier:EarlierKey) USING INDEX SEEK earlier:EarlierKey(id) WHERE earlier.id STARTS WITH id
RETURN id, earlier.key
ORDER BY earlier.key
