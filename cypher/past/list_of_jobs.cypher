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
  MATCH (said:Statement)
  USING INDEX SEEK said:Statement(settled_job, time)
  WHERE said.settled_job = id AND said.time > $since AND said.time <= $until
  WITH said ORDER BY said.settled_job DESC, said.time DESC, said.id DESC LIMIT $limit
  RETURN said.id AS statement
}
RETURN id, statement
