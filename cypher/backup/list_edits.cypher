// Returns the id and the properties of the next $limit edits after the id $after.
MATCH (edit:Edit)
USING INDEX SEEK edit:Edit(id)
WHERE edit.id > $after
WITH edit ORDER BY edit.id LIMIT $limit
RETURN edit.id, properties(edit)
