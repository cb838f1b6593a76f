// $given.rows: [stale, marked, properties] of documents, with their marks as they were listed. They stay
// stale for now. `written` keeps a slow indexer from replacing a later one's work.
UNWIND $given.rows AS row
WITH row ORDER BY row[2].id
MATCH (document:Entry {id: row[2].id})
USING INDEX SEEK document:Entry(id)
SET document.marked = document.marked + ''
WITH document, row, document {.stale, .marked, written: coalesce(row[1], '')} AS marks
WHERE document.stale = row[0] AND coalesce(document.written, '') <= marks.written
SET document = row[2], document += marks
