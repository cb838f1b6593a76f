// $rows: [stale, marked, id] of documents that are written, with their marks as they were listed.
// One that was marked again since stays stale. One with no `listing` is of no resource.
UNWIND $rows AS row
WITH row ORDER BY row[2]
MATCH (document:Entry {id: row[2]})
USING INDEX SEEK document:Entry(id)
SET document.marked = document.marked + ''
WITH document, row WHERE document.stale = row[0]
WITH document, row, coalesce(document.marked, '') <> coalesce(row[1], '') AS is_marked_again
SET document.stale = CASE WHEN NOT is_marked_again THEN null WHEN row[0] = $prefix THEN $prefix
    ELSE $prefix + coalesce(row[1], '') + '.' END,
  document.marked = CASE WHEN is_marked_again THEN document.marked END, document.written = null
WITH document WHERE document.listing IS NULL AND document.stale IS NULL
DELETE document
