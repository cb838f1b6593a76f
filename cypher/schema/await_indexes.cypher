// Returns once every index is online.
CALL db.awaitIndexes(600)
