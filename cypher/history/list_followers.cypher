// Returns the statements that take the meaning of one of the locations $ids from others' claims.
// Oldest first, so that only the last of them takes anything back from a summary.
UNWIND $ids AS id
MATCH (location:Location {id: id})
WITH [(location)<-[:FOLLOWS]-(statement) | statement] AS statements
UNWIND statements AS statement
WITH DISTINCT statement
RETURN statement.id
ORDER BY statement.time
