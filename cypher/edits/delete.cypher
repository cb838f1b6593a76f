// Deletes the edits of the resources $ids that have $field and $column, and one of $names unless that is null.
UNWIND $ids AS id
MATCH (edit:Edit)
USING INDEX SEEK edit:Edit(resource)
WHERE edit.resource = id AND edit.field = $field AND coalesce(edit.column, '') = coalesce($column, '')
  AND ($names IS NULL OR edit.name IN $names)
DELETE edit
