// Returns each of the datasets $ids with the times of its last $limit versions, the latest first.
UNWIND $ids AS id
RETURN collect([id, COLLECT {
  MATCH (version:Version)
  USING INDEX SEEK version:Version(dataset, time)
  WHERE version.dataset = id AND version.time <= $until
  RETURN version.time ORDER BY version.dataset DESC, version.time DESC LIMIT $limit
}])
