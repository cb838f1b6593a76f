// Returns the summaries of the jobs that have ever written or read one of the datasets $ids.
UNWIND $ids AS id
MATCH (dataset:Dataset {id: id})
UNWIND [(dataset)<-[:WRITES|READS]-(job) | job] AS job
WITH DISTINCT job WHERE job.only_reads IS NULL
RETURN collect([job.summary])
