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
  UNWIND [(dataset)<-[:DESCRIBES]-(said) WHERE said.time > $since AND said.time <= $until | said] AS said
  WITH said ORDER BY said.time DESC, said.id DESC LIMIT $limit
  RETURN said.id AS statement
}
RETURN id, statement
