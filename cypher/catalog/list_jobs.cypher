// Returns the summaries of a page of the jobs of the namespace $listing, the latest to report first.
MATCH (job:Job)
USING INDEX SEEK job:Job(listing, updated)
WHERE job.listing = $listing AND job.updated IS NOT NULL
WITH job
ORDER BY job.listing DESC, job.updated DESC, job.id DESC SKIP $offset LIMIT $limit
RETURN job.summary
