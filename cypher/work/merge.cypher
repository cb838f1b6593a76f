// $given.rows: the properties of saved steps, or of the reservation.
UNWIND $given.rows AS row
MERGE (work:LineageWork {id: row.id})
SET work = row
