// $rows: the properties of work that must follow. They let another projector finish it.
UNWIND $rows AS row
MERGE (work:LineageWork {id: row.id})
SET work = row
