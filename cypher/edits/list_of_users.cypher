// Returns user, field, label and key of the standing edits that name one of the users $ids.
UNWIND $ids AS id
MATCH (edit:Edit)
USING INDEX SEEK edit:Edit(user)
WHERE edit.user = id
RETURN id, edit.field, edit.label, edit.key
