// $rows: the properties of versions whose statement has changed.
UNWIND $rows AS row
MATCH (version:Version {id: row.id})
SET version += row
