// Returns the summaries of the pairs of the datasets $outputs and of $jobs.
MATCH (pair:Pair) USING INDEX SEEK pair:Pair(output) WHERE pair.output IN $outputs
RETURN pair.summary AS summary
UNION ALL
MATCH (pair:Pair) USING INDEX SEEK pair:Pair(job) WHERE pair.job IN $jobs
RETURN pair.summary AS summary
