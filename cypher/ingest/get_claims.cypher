// Returns id and last claim of those locations among $ids that a table has claimed.
UNWIND $ids AS id
MATCH (location:Location {id: id})
WHERE location.summary IS NOT NULL
RETURN id, location.summary
