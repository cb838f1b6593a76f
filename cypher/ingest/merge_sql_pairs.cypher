// $rows: [id, summary, the ids of the columns that filter it, those of its understood sources].
UNWIND $rows AS row
MERGE (bound:SqlPair {id: row[0]})
SET bound.summary = row[1], bound.filters = row[2], bound.understood = row[3]
