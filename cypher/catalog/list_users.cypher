// Returns the summaries of the jobs that have ever written one of the datasets $ids, and with $all
// of those that have read one.
UNWIND $ids AS id
MATCH (dataset:Dataset {id: id})
UNWIND [(dataset)<-[:WRITES]-(job) | job] + CASE WHEN $all THEN [(dataset)<-[:READS]-(job) | job] ELSE [] END AS job
WITH DISTINCT job WHERE job.only_reads IS NULL
RETURN collect([job.summary])
