// Returns the names of the columns of the dataset $id.
MATCH (dataset:Dataset {id: $id})
RETURN [(dataset)-[:HAS_COLUMN]->(column) | coalesce(column.loaded_name, column.name)]
