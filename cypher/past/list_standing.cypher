// Returns each of the pairs $ids with the statements on which its edges rested at $until: from the
// latest settled one on, and likewise among those with columns. Of like ones, only the latest.
// Each comes with whether it replaced the table edges, and the column edges.
// With max(stated.time) for `since`, the planner could leave $until out of the seek.
UNWIND $ids AS id
UNWIND [false, true] AS with_columns
WITH id, with_columns, COLLECT {
  MATCH ()-[stated:STATES]->()
  USING INDEX SEEK stated:STATES(pair, time)
  WHERE stated.pair = id AND stated.time <= $until AND CASE WHEN with_columns
    THEN coalesce(stated.settles_columns, stated.settled AND stated.has_columns) ELSE stated.settled END
  RETURN stated.time ORDER BY stated.pair DESC, stated.time DESC LIMIT 1
} AS settled
WITH id, with_columns, coalesce(settled[0], $since) AS since
CALL (id, with_columns, since) {
  MATCH ()-[stated:STATES]->()
  USING INDEX SEEK stated:STATES(pair, time)
  WHERE stated.pair = id AND stated.time >= since AND stated.time <= $until
    AND (stated.has_columns OR NOT with_columns)
  WITH stated.digest AS digest, max(stated.time) AS latest, collect(stated) AS alike
  UNWIND [stated IN alike WHERE stated.time IN [latest, since]] AS stated
  RETURN [id, startNode(stated).id, stated.settled, stated.settles_columns] AS found
}
RETURN collect(DISTINCT found)
