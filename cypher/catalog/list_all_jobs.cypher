// Returns the summaries of a page of the jobs of the generation $listing, the latest to report first.
MATCH (job:Job)
USING INDEX SEEK job:Job(listed_in, updated)
WHERE job.listed_in = $listing AND job.updated IS NOT NULL
WITH job
ORDER BY job.listed_in DESC, job.updated DESC, job.id DESC SKIP $offset LIMIT $limit
RETURN job.summary
