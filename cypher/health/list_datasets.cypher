// Returns each dataset of the generation $prefix that events name, as [id, the times of its last
// $limit versions up to $until, whether it is suspect, whether its row counts are erratic]. One that
// is dropped has no times, and is suspect while it still has an edge to one that is not.
// A failed run is mended by a later write only if that is the same job's. New SQL may have changed
// the columns of a table that it defines. Unlike AND, CASE keeps Neo4j from running the subqueries in vain.
MATCH (dataset:Dataset)
USING INDEX SEEK dataset:Dataset(id)
WHERE dataset.id STARTS WITH $prefix AND dataset.updated IS NOT NULL
WITH dataset, dataset.id AS id, dataset.written AS written
RETURN collect(CASE WHEN dataset.dropped IS NULL THEN [id,
CASE WHEN written[-1] <= $until THEN written ELSE COLLECT {
  MATCH (version:Version)
  USING INDEX SEEK version:Version(dataset, time)
  WHERE version.dataset = id AND version.time <= $until
  RETURN version.time ORDER BY version.dataset DESC, version.time DESC LIMIT $limit
} END,
dataset.suspect OR CASE WHEN dataset.failed THEN COUNT { (dataset)<-[:WRITES]-() } > 1 END
  OR CASE WHEN dataset.defined_by_sql THEN EXISTS {
    MATCH (dataset)<-[:WRITES]-(job)
    WHERE job.earlier_sql_at >= written[0] OR (job.earlier_sql_at IS NOT NULL AND size(written) < $limit)
  } END,
dataset.erratic]
ELSE [id, [], EXISTS { (dataset)-[:FEEDS]->(next) WHERE next.dropped IS NULL }, null] END)
