// $rows: [id, summary].
UNWIND $rows AS row
MERGE (table:SqlTable {id: row[0]})
SET table.summary = row[1]
