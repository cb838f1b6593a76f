// $rows: {id, properties}: a location and its last claim.
UNWIND $rows AS row
MERGE (location:Location {id: row.id})
SET location += row.properties
