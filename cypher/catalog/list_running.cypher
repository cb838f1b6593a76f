// Returns the summaries of a page of the unfinished runs of the generation $prefix that were last
// heard of before $before, the latest first.
MATCH (run:Run)
USING INDEX SEEK run:Run(running_in, time)
WHERE run.running_in = $prefix AND run.time < $before
WITH run
ORDER BY run.running_in DESC, run.time DESC, run.run_id DESC SKIP $offset LIMIT $limit
RETURN run.summary
