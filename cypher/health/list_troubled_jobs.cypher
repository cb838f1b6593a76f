// Returns each job of the generation $prefix whose last run did not complete, or with $all every one,
// as [namespace, name, the ids of the datasets that it has written].
MATCH (job:Job)
USING INDEX SEEK job:Job(listed_in, updated)
WHERE job.listed_in = $prefix AND job.updated IS NOT NULL AND ($all OR job.state <> 'COMPLETE')
RETURN collect([job.namespace, job.name, [(job)-[:WRITES]->(dataset) | dataset.id]])
