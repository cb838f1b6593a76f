// Returns the statements that imply something of the datasets $ids.
UNWIND $ids AS id
MATCH (dataset:Dataset {id: id})
UNWIND [(dataset)<-[:IMPLIES]-(statement) | statement.id] AS statement
RETURN statement
