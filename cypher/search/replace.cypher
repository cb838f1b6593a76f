// $rows: the properties of entries. One with no `listing` is of a resource that does not exist.
UNWIND $rows AS row
MATCH (entry:Entry {id: row.id})
SET entry = row
WITH entry WHERE entry.listing IS NULL
DELETE entry
