// Deletes the statements $ids, with the versions that they made.
UNWIND $ids AS id
MATCH (statement:Statement {id: id})
FOREACH (version IN [(statement)-[:MADE]->(made) | made] | DETACH DELETE version)
DETACH DELETE statement
