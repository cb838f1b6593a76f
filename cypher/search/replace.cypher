// $rows: the properties of documents. One with no `listing` is of a resource that does not exist.
UNWIND $rows AS row
MATCH (document:Entry {id: row.id})
SET document = row
WITH document WHERE document.listing IS NULL
DELETE document
