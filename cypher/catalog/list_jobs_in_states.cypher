// Returns how many jobs of the generation $prefix last ran into one of $states, and the summaries
// of a page of them. $listing, unless null, narrows them to a namespace.
MATCH (job:Job)
USING INDEX SEEK job:Job(listed_in, updated)
WHERE job.listed_in = $prefix AND job.updated IS NOT NULL
  AND coalesce(job.state, 'NEW') IN $states AND ($listing IS NULL OR job.listing = $listing)
WITH job
ORDER BY job.updated DESC, job.id DESC
WITH collect(job) AS jobs
RETURN size(jobs), [job IN jobs[$offset..][..$limit] | job.summary]
