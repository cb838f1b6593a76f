// Returns [quarter of an hour, state, count] of the runs of the generation $prefix since $since.
MATCH (job:Job)
USING INDEX SEEK job:Job(listed_in, updated)
WHERE job.listed_in = $prefix AND job.updated >= $since
CALL (job) {
  MATCH (run:Run)
  USING INDEX SEEK run:Run(job, time)
  WHERE run.job = job.id AND run.time >= $since
  RETURN run.time - run.time % 900000000 AS quarter, run.state AS state
}
WITH quarter, state, count(*) AS runs
RETURN collect([quarter, state, runs])
