// Returns each dataset of the generation $prefix that a logged query has read, as its namespace, its
// name, whether it is dropped, and the times of the first and the last such query.
MATCH (dataset:Dataset)
USING INDEX SEEK dataset:Dataset(id)
WHERE dataset.id STARTS WITH $prefix
UNWIND [(dataset)<-[:READS]-(job) WHERE job.first_use IS NOT NULL | job] AS job
WITH dataset, min(job.first_use) AS first, max(job.updated) AS last
RETURN collect([dataset.namespace, dataset.name, dataset.dropped IS NOT NULL, first, last])
