// $rows: [stale, marked, properties] of documents, with their marks as they were listed. One that
// was marked again since stays stale. One with no `listing` is of a resource that does not exist.
UNWIND $rows AS row
MATCH (document:Entry {id: row[2].id})
WITH document, row, document.marked AS marked
WHERE document.stale = row[0]
SET document = row[2]
FOREACH (_ IN CASE WHEN coalesce(marked, '') <> coalesce(row[1], '') THEN [1] END |
  SET document.marked = marked, document.stale = $prefix + coalesce(row[1], '') + '.'
)
WITH document WHERE document.listing IS NULL AND document.stale IS NULL
DELETE document
