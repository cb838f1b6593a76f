// Returns, for each of the runs $parents, the summaries of a page of its children, the earliest first.
UNWIND $parents AS parent
RETURN collect([parent, COLLECT {
  MATCH (run:Run)
  USING INDEX SEEK run:Run(parent, time)
  WHERE run.parent = parent AND run.time IS NOT NULL
  WITH run
  ORDER BY run.parent, run.time, run.run_id SKIP $offset LIMIT $limit
  RETURN run.summary
}])
