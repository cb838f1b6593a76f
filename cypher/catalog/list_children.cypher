// Returns the summaries of a page of the runs whose parent is $parent, the earliest first.
MATCH (run:Run)
USING INDEX SEEK run:Run(parent, time)
WHERE run.parent = $parent AND run.time IS NOT NULL
WITH run
ORDER BY run.parent, run.time, run.run_id SKIP $offset LIMIT $limit
RETURN run.summary
