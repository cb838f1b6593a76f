// Returns [namespace, name] of the jobs that last ran before $until: those among $ids, or if that is
// null all of the generation $prefix.
CALL () {
  UNWIND $ids AS id
  MATCH (job:Job {id: id})
  RETURN job
  UNION ALL
  UNWIND CASE WHEN $ids IS NULL THEN [$prefix] END AS prefix
  MATCH (job:Job)
  USING INDEX SEEK job:Job(listed_in, updated)
  WHERE job.listed_in = prefix AND job.updated IS NOT NULL
  RETURN job
}
WITH job WHERE job.time < $until
RETURN collect([job.namespace, job.name])
