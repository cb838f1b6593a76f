// Returns each of the datasets $ids with the latest statement of each job that has read it.
UNWIND $ids AS id
MATCH (dataset:Dataset {id: id})
UNWIND [(dataset)<-[:READ]-(statement) | statement] AS statement
WITH id, statement.job AS job, max([statement.time, statement.id]) AS latest
RETURN collect([id, latest[1]])
