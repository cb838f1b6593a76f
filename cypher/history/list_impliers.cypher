// Returns up to $limit statements that imply something of the datasets $ids.
UNWIND $ids AS id
MATCH (dataset:Dataset {id: id})
CALL (dataset) {
  MATCH (dataset)<-[:IMPLIES]-(statement)
  RETURN statement LIMIT $limit
}
RETURN statement.id
