// Returns the key of each user whom a standing edit names.
MATCH (edit:Edit)
USING INDEX SEEK edit:Edit(user)
WHERE edit.user > ''
RETURN DISTINCT edit.name
