// Returns each of the datasets $ids with the time of its last write up to $until that was no
// stream's, if that is among its last $limit versions.
UNWIND $ids AS id
CALL (id) {
  MATCH (version:Version)
  USING INDEX SEEK version:Version(dataset, time)
  WHERE version.dataset = id AND version.time <= $until
  WITH version ORDER BY version.dataset DESC, version.time DESC LIMIT $limit
  WITH version WHERE version.drop_of IS NULL AND version.streaming_since IS NULL
  RETURN version.time AS time LIMIT 1
}
RETURN collect([id, time])
