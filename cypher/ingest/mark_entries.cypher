// $rows: [id, label, key, generation]. Says that these resources' documents must be written anew.
UNWIND $rows AS row
MERGE (document:Entry {id: row[0]})
ON CREATE SET document.label = row[1], document.key = row[2]
SET document.stale = row[3]
