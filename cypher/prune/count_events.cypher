// Returns how many events each of the statements $ids has.
UNWIND $ids AS id
MATCH (statement:Statement {id: id})
RETURN id, COUNT { (statement)<-[:PART_OF]-() }
