// Returns how many jobs of the generation $prefix have all the $words of $text in their name, and
// [namespace, name, state, time] of a page of them. They go by the property $by, if any. Then those
// that end in $text come first, the shortest first, and then the last to report. A null filter lets all pass.
// Charts are listed only if words or a namespace ask for them.
MATCH (job:Job)
USING INDEX SEEK job:Job(listed_in, updated)
WHERE job.listed_in = $prefix AND job.updated IS NOT NULL AND all(word IN $words WHERE toLower(job.name) CONTAINS word)
  AND coalesce(job.namespace = $namespace, job.namespace <> $manual) AND ($state IS NULL OR job.state = $state)
  AND ($words <> [] OR $namespace IS NOT NULL OR NOT job.namespace CONTAINS $of_charts)
  AND ($owner IS NULL OR $owner IN job.owners)
WITH job, CASE WHEN $by IS NULL THEN null WHEN $by = 'time' THEN coalesce(job.time, 0)
  ELSE toLower(coalesce(job[$by], '')) END AS value
ORDER BY CASE WHEN $descending THEN value END DESC, value,
  CASE WHEN $text <> '' AND toLower(job.name) ENDS WITH $text THEN size(job.name) END, job.updated DESC, job.id DESC
WITH collect(job) AS jobs
RETURN size(jobs), [job IN jobs[$offset..][..$limit] | [job.namespace, job.name, job.state, job.time]]
