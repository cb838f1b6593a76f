// $rows: {id, properties}.
UNWIND $rows AS row
MERGE (job:Job {id: row.id})
SET job += row.properties
