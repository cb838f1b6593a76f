CYPHER replan=skip
// $wanted: {ids, span, limit}. Returns what jobs have come back to, after a success that read other
// things: [one of the datasets `ids`, the latest statement that read it so, the times of those like it,
// the time of the job's last success]. It looks at a job's last `limit` successes within `span`, and only
// if the last has not read the dataset. One whose edge from the dataset still stands is left out.
UNWIND $wanted.ids AS id
MATCH (dataset:Dataset {id: id})
UNWIND [(dataset)<-[:READS]-(job) WHERE job.runs > 2 AND job.listed_in IS NOT NULL | job.id] AS job
WITH job, collect(dataset) AS datasets
CALL (job) {
  MATCH (last:Statement)
  USING INDEX SEEK last:Statement(reader, time)
  WHERE last.reader = job AND last.time IS NOT NULL AND last.replaces_reads
  RETURN last ORDER BY last.reader DESC, last.time DESC LIMIT 1
}
WITH job, datasets, last.time AS latest, [(last)-[:READ]->(read) | read] AS reads
WITH job, latest, [dataset IN datasets WHERE NOT dataset IN reads] AS unread
WHERE unread <> []
CALL (job, latest) {
  WITH COLLECT {
    MATCH (found:Statement)
    USING INDEX SEEK found:Statement(reader, time)
    WHERE found.reader = job AND found.time > latest - $wanted.span AND found.replaces_reads
    RETURN found ORDER BY found.reader DESC, found.time DESC LIMIT $wanted.limit
  } AS successes
  UNWIND range(0, size(successes) - 1) AS place
  WITH place, successes[place] AS found
  WITH found.reading AS reading, collect(found) AS alike, max(place) - min(place) + 1 AS stretch
  WHERE stretch > size(alike)
  RETURN alike[0] AS statement, [each IN alike | each.time] AS times
}
WITH latest, statement, times, unread, [(statement)-[stated:STATES]->() | stated.pair] AS pairs
UNWIND [(statement)-[:READ]->(dataset) WHERE dataset IN unread | dataset] AS dataset
WITH latest, statement, times, dataset
WHERE NOT EXISTS { (dataset)-[edge:FEEDS]->() WHERE edge.pair IN pairs }
RETURN collect([dataset.id, statement.id, times, latest])
