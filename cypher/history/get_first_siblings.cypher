CYPHER replan=skip
// $wanted: {groups, except}. Returns [group, summary] of the first whole statement among each of
// those siblings, and of the first with column lineage, leaving out the ids that `except` maps.
RETURN COLLECT {
  UNWIND $wanted.groups AS group
  CALL (group) {
    MATCH ()-[stated:STATES]->()
    USING INDEX SEEK stated:STATES(siblings, time)
    WHERE stated.siblings = group AND stated.time IS NOT NULL
      AND $wanted.except[startNode(stated).id] IS NULL
    WITH stated ORDER BY stated.siblings, stated.time, startNode(stated).run_id LIMIT 1
    RETURN startNode(stated) AS statement
    UNION
    MATCH ()-[stated:STATES]->()
    USING INDEX SEEK stated:STATES(column_siblings, time)
    WHERE stated.column_siblings = group AND stated.time IS NOT NULL
      AND $wanted.except[startNode(stated).id] IS NULL
    WITH stated ORDER BY stated.column_siblings, stated.time, startNode(stated).run_id LIMIT 1
    RETURN startNode(stated) AS statement
  }
  RETURN [group, statement.summary]
}
