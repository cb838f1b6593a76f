// Returns namespace, name and the reason of each job of the generation $prefix whose latest SQL was
// not understood, and that has named no output.
MATCH (job:Job)
USING INDEX SEEK job:Job(listed_in, updated)
WHERE job.listed_in = $prefix AND job.updated IS NOT NULL AND job.unread_at >= coalesce(job.time, 0)
  AND NOT EXISTS { (job)-[:WRITES]->() }
RETURN job.namespace, job.name, job.unread_for
ORDER BY job.namespace, job.name
