// $rows: the properties of edits. `turn` orders them: the caller holds the write lock.
MATCH (store:LineageStore {id: 'store'})
UNWIND $rows AS row
MERGE (edit:Edit {id: row.id})
SET edit = row, edit.turn = store.writes, edit.time = $time, edit.by = $by
