// $rows: [id, properties].
UNWIND $rows AS row
MERGE (job:Job {id: row[0]})
SET job += row[1]
