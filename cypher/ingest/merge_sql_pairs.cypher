// $rows: [id, summary].
UNWIND $rows AS row
MERGE (bound:SqlPair {id: row[0]})
SET bound.summary = row[1]
