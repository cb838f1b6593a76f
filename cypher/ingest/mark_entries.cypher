// $rows: [id, label, key, generation]. Says that these resources' entries must be written anew.
UNWIND $rows AS row
MERGE (entry:Entry {id: row[0]})
ON CREATE SET entry.label = row[1], entry.key = row[2]
SET entry.stale = row[3]
