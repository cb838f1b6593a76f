// Returns resource, label and key of the first $limit edits whose resource comes after $after.
MATCH (edit:Edit)
USING INDEX SEEK edit:Edit(resource)
WHERE edit.resource > $after
RETURN edit.resource, edit.label, edit.key
ORDER BY edit.resource
LIMIT $limit
