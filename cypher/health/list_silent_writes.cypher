// Returns the ids of the datasets that a run of the generation $prefix was to write, if that has not
// ended and was last heard between $since and $before. A later write by the only writer mends it.
MATCH (run:Run)
USING INDEX SEEK run:Run(running_in, time)
WHERE run.running_in = $prefix AND run.time > $since AND run.time < $before
MATCH (run)-[:WROTE]->(dataset)
WHERE NOT coalesce(dataset.written[-1] > run.time, false) OR COUNT { (dataset)<-[:WRITES]-() } > 1
RETURN collect(DISTINCT dataset.id)
