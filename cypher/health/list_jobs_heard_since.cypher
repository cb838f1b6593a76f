// Returns [namespace, name] of the jobs of the generation $prefix that have an event after $since.
MATCH (job:Job)
USING INDEX SEEK job:Job(listed_in, updated)
WHERE job.listed_in = $prefix AND job.updated > $since
RETURN collect([job.namespace, job.name])
