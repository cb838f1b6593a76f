CYPHER replan=skip
// Counts up to $limit stale documents of the generation $prefix that were marked by the turn $until,
// which by default is the latest. Returns the count and that turn.
MATCH (store:LineageStore {id: 'store'})
WITH coalesce($until, store.writes) AS turn
WITH turn, $prefix + right('000000000000000000' + toString(turn), 19) AS last
RETURN COUNT {
  MATCH (document:Entry)
  USING INDEX SEEK document:Entry(stale)
  WHERE document.stale >= $prefix AND document.stale <= last
  RETURN document LIMIT $limit
}, turn
