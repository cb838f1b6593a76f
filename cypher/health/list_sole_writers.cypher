// Returns those of the datasets $ids that only one job has written, each with that job's namespace
// and name and the ids of all that it has written. A job that is deleted is left out.
UNWIND $ids AS id
MATCH (dataset:Dataset {id: id})
WITH id, [(dataset)<-[:WRITES]-(job) | job] AS jobs
WITH id, jobs[0] AS job WHERE size(jobs) = 1 AND job.listed_in IS NOT NULL
RETURN collect([id, job.namespace, job.name, [(job)-[:WRITES]->(output) | output.id]])
