// Returns resource, turn, time, author, field, name, value and column of the edits of the resources $ids.
UNWIND $ids AS id
MATCH (edit:Edit)
USING INDEX SEEK edit:Edit(resource)
WHERE edit.resource = id
RETURN id, edit.turn, edit.time, edit.by, edit.field, edit.name, edit.value, edit.column
