// Returns namespace, name and `earlier_sql_at` of the jobs that have that, and that have ever written
// one of the datasets $ids.
UNWIND $ids AS id
MATCH (dataset:Dataset {id: id})
UNWIND [(dataset)<-[:WRITES]-(job) WHERE job.earlier_sql_at IS NOT NULL | job] AS job
WITH DISTINCT job WHERE job.only_reads IS NULL
RETURN collect([job.namespace, job.name, job.earlier_sql_at])
