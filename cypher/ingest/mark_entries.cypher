// $rows: [id, label, key, generation, goes first]. Says that these resources' documents must be
// written anew. `marked` starts with the turn of the latest mark, and grows with each.
// `stale` has the turn of the first.
MATCH (store:LineageStore {id: 'store'})
WITH right('000000000000000000' + toString(store.writes), 19) AS turn
UNWIND $rows AS row
WITH turn, row ORDER BY row[0]
MERGE (document:Entry {id: row[0]})
ON CREATE SET document.label = row[1], document.key = row[2]
SET document.marked = CASE WHEN document.marked >= turn THEN document.marked + '+' ELSE turn END,
  document.stale = CASE WHEN row[4] THEN row[3] ELSE coalesce(document.stale, row[3] + turn) END
