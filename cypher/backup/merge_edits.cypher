// $rows: the properties of edits, with their own turn and time. A later edit that is stored stays,
// and those still to come get later turns than $turn.
MATCH (store:LineageStore {id: 'store'})
SET store.writes = CASE WHEN store.writes > $turn THEN store.writes ELSE $turn END
WITH store
UNWIND $rows AS row
MERGE (edit:Edit {id: row.id})
WITH edit, row WHERE NOT coalesce(edit.time > row.time, false)
SET edit = row
