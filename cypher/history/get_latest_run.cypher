// Returns time, run id and state of the latest run of $job, leaving out the ids in $except.
MATCH (run:Run)
USING INDEX SEEK run:Run(job, time)
WHERE run.job = $job AND run.time IS NOT NULL AND NOT run.id IN $except
RETURN run.time, run.run_id, run.state
ORDER BY run.job DESC, run.time DESC, run.run_id DESC
LIMIT 1
