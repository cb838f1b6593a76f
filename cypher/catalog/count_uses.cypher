// Returns each of the datasets $ids with each named user, and how many of their queries have read it.
UNWIND $ids AS id
MATCH (dataset:Dataset {id: id})
UNWIND [(dataset)<-[:READS]-(job) WHERE job.users IS NOT NULL | job] AS job
UNWIND range(0, size(job.users) - 1) AS place
WITH id, job.users[place] AS user, sum(job.uses[place]) AS times
WHERE user <> ''
RETURN collect([id, user, times])
