// Returns up to $limit statements that take the meaning of one of the locations $ids from others'
// claims. Oldest first, so that only the last of them takes anything back from a summary.
UNWIND $ids AS id
MATCH (location:Location {id: id})
CALL (location) {
  MATCH (location)<-[:FOLLOWS]-(statement)
  RETURN statement LIMIT $limit
}
WITH DISTINCT statement LIMIT $limit
RETURN statement.id
ORDER BY statement.time
