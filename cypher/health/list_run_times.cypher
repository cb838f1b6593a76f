// Returns each of the jobs $ids with the times of its last $limit runs, the latest first.
UNWIND $ids AS id
RETURN collect([id, COLLECT {
  MATCH (run:Run)
  USING INDEX SEEK run:Run(job, time)
  WHERE run.job = id AND run.time <= $until
  RETURN run.time ORDER BY run.job DESC, run.time DESC LIMIT $limit
}])
