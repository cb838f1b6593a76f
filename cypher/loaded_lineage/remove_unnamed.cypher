// Removes those of the datasets $ids, and of their columns, that neither side names any more.
UNWIND $ids AS id
MATCH (dataset:Dataset {id: id})
UNWIND [dataset] + [(dataset)-[:HAS_COLUMN]->(column) | column] AS node
WITH node WHERE node.name IS NULL AND node.loaded_name IS NULL
DETACH DELETE node
