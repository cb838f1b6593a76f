// $rows: the properties of nodes. Those that a row lacks stay as they are.
UNWIND $rows AS row
MERGE (node:Loaded {`@id`: row.`@id`})
SET node += row
