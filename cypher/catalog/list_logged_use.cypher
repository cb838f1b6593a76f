// Returns each dataset of the generation $prefix that a logged query has read, as its namespace, its
// name, whether it is dropped, and the times of the first and the last such query.
MATCH (job:Job)
USING INDEX SEEK job:Job(id)
WHERE job.id STARTS WITH $prefix AND job.first_use IS NOT NULL
UNWIND [(job)-[:READS]->(dataset) | dataset] AS dataset
WITH dataset, min(job.first_use) AS first, max(job.updated) AS last
RETURN collect([dataset.namespace, dataset.name, dataset.dropped IS NOT NULL, first, last])
