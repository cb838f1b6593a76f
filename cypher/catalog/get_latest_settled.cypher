// Returns, for each of $jobs, the summary of its latest settled statement that names a dataset.
UNWIND $jobs AS job
CALL (job) {
  MATCH (statement:Statement)
  USING INDEX SEEK statement:Statement(settled_job, time)
  WHERE statement.settled_job = job AND statement.time IS NOT NULL
  WITH statement
  ORDER BY statement.settled_job DESC, statement.time DESC,
    coalesce(statement.run_id, '') DESC, statement.id DESC
  LIMIT 1
  RETURN statement.summary AS summary
}
RETURN collect([summary])
