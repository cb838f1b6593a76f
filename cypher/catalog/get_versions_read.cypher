// $reads: [dataset, time, statement]. Returns for each the stamp of the version that the statement
// found at that time, or null: that of a stream which was already writing, else the latest before.
UNWIND $reads AS read
WITH read[0] AS dataset, read[1] AS time, read[2] AS reader
CALL (dataset, time, reader) {
  MATCH (version:Version)
  USING INDEX SEEK version:Version(dataset, time)
  WHERE version.dataset = dataset AND version.time <= time AND version.statement <> reader
  WITH version
  ORDER BY version.dataset DESC, version.time DESC, version.run_id DESC, version.event_id DESC
  LIMIT 1
  RETURN collect(version) AS earlier
}
CALL (dataset, time, reader) {
  MATCH (version:Version)
  USING INDEX SEEK version:Version(dataset, time)
  WHERE version.dataset = dataset AND version.time > time AND version.statement <> reader
  WITH version
  ORDER BY version.dataset, version.time, version.run_id, version.event_id
  LIMIT 1
  RETURN collect(CASE WHEN version.streaming_since <= time THEN version END) AS streaming
}
RETURN collect([[found IN streaming + earlier | [found.time, found.run_id, found.rank, found.event_id]][0]])
