// Returns each of the jobs $ids with its last $limit runs, and its last $limit settled statements,
// after $since and up to $until.
UNWIND $ids AS id
CALL (id) {
  MATCH (run:Run)
  USING INDEX SEEK run:Run(job, time)
  WHERE run.job = id AND run.time > $since AND run.time <= $until
  WITH run ORDER BY run.job DESC, run.time DESC, run.run_id DESC LIMIT $limit
  RETURN run.id AS statement
  UNION
  MATCH (found:Statement)
  USING INDEX SEEK found:Statement(settled_job, time)
  WHERE found.settled_job = id AND found.time > $since AND found.time <= $until
  WITH found ORDER BY found.settled_job DESC, found.time DESC, found.id DESC LIMIT $limit
  RETURN found.id AS statement
}
RETURN collect([id, statement])
