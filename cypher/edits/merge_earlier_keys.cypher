// $rows: [id, key, resource]. The id starts with that of the table that the key now means.
UNWIND $rows AS row
MERGE (earlier:EarlierKey {id: row[0]})
SET earlier.key = row[1], earlier.resource = row[2]
