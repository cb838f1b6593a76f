// Returns each of the datasets $ids with the statements of its last $limit versions, and its last
// $limit dataset events, after $since and up to $until.
UNWIND $ids AS id
CALL (id) {
  MATCH (version:Version)
  USING INDEX SEEK version:Version(dataset, time)
  WHERE version.dataset = id AND version.time > $since AND version.time <= $until
  WITH version ORDER BY version.dataset DESC, version.time DESC, version.id DESC LIMIT $limit
  RETURN version.statement AS statement
  UNION
  MATCH (dataset:Dataset {id: id})
  UNWIND [(dataset)<-[:DESCRIBES]-(found) WHERE found.time > $since AND found.time <= $until | found] AS found
  WITH found ORDER BY found.time DESC, found.id DESC LIMIT $limit
  RETURN found.id AS statement
}
RETURN collect([id, statement])
