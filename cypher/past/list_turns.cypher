CYPHER replan=skip
// $wanted: {ids, span, limit, of_sql}. Returns what jobs have come back to, after a success that read
// other things: [one of the datasets `ids`, the latest statement that read it so, the times of those like
// it, the time of the job's last success]. It looks at a job's last `limit` successes within `span`.
// With `of_sql` it does so if the job's SQL has changed. Otherwise it does if the last has not read the
// dataset, and leaves out a statement whose edge from the dataset still stands.
UNWIND $wanted.ids AS id
MATCH (dataset:Dataset {id: id})
UNWIND [(dataset)<-[:READS]-(job) WHERE job.runs > 2 AND job.listed_in IS NOT NULL
  AND (NOT $wanted.of_sql OR job.earlier_sql_at > job.time - $wanted.span) | job.id] AS job
WITH job, collect(dataset) AS datasets
CALL (job) {
  MATCH (last:Statement)
  USING INDEX SEEK last:Statement(reader, time)
  WHERE last.reader = job AND last.time IS NOT NULL AND last.replaces_reads
  RETURN last ORDER BY last.reader DESC, last.time DESC LIMIT 1
}
WITH job, datasets, last.time AS latest, [(last)-[:READ]->(read) | read] AS reads
WITH job, latest, [dataset IN datasets WHERE $wanted.of_sql OR NOT dataset IN reads] AS wanted
WHERE wanted <> []
CALL (job, latest) {
  WITH COLLECT {
    MATCH (found:Statement)
    USING INDEX SEEK found:Statement(reader, time)
    WHERE found.reader = job AND found.time > latest - $wanted.span AND found.replaces_reads
    RETURN found ORDER BY found.reader DESC, found.time DESC LIMIT $wanted.limit
  } AS successes
  UNWIND range(0, size(successes) - 1) AS place
  WITH place, successes[place] AS found
  WITH [found.reading, CASE WHEN $wanted.of_sql THEN COLLECT {
    MATCH (found)-[stated:STATES]->() RETURN stated.digest ORDER BY stated.digest
  } END] AS likeness, place, found
  WITH likeness, collect(found) AS alike, min(place) AS first, max(place) AS last
  WHERE first > 0 AND last - first >= size(alike)
  RETURN alike[0] AS statement, [each IN alike | each.time] AS times
}
WITH latest, statement, times, wanted, [(statement)-[stated:STATES]->() | stated.pair] AS pairs
UNWIND [(statement)-[:READ]->(dataset) WHERE dataset IN wanted | dataset] AS dataset
WITH latest, statement, times, dataset
WHERE $wanted.of_sql OR NOT EXISTS { (dataset)-[edge:FEEDS]->() WHERE edge.pair IN pairs }
RETURN collect([dataset.id, statement.id, times, latest])
