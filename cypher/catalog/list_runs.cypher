// Returns the summaries of a page of the runs of each of $jobs, the latest first.
UNWIND $jobs AS job
CALL (job) {
  MATCH (run:Run)
  USING INDEX SEEK run:Run(job, time)
  WHERE run.job = job AND run.time IS NOT NULL
  WITH run
  ORDER BY run.job DESC, run.time DESC, run.run_id DESC SKIP $offset LIMIT $limit
  RETURN collect(run.summary) AS summaries
}
RETURN collect([summaries])
