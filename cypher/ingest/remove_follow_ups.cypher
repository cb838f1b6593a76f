// $rows: ids of follow-up work that is done.
UNWIND $rows AS id
MATCH (work:LineageWork {id: id})
DELETE work
