// Returns how many jobs of the generation $prefix have $text in their name, and [namespace, name,
// state, time] of a page of them, the last to report first. A null filter lets all pass.
MATCH (job:Job)
USING INDEX SEEK job:Job(listed_in, updated)
WHERE job.listed_in = $prefix AND job.updated IS NOT NULL AND toLower(job.name) CONTAINS toLower($text)
  AND coalesce(job.namespace = $namespace, job.namespace <> $manual) AND ($state IS NULL OR job.state = $state)
WITH job
ORDER BY job.updated DESC, job.id DESC
WITH collect(job) AS jobs
RETURN size(jobs), [job IN jobs[$offset..][..$limit] | [job.namespace, job.name, job.state, job.time]]
