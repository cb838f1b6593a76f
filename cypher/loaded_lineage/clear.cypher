// Takes databuilder's edges and columns' names off the datasets $ids.
UNWIND $ids AS id
MATCH (dataset:Dataset {id: id})
UNWIND [dataset] + [(dataset)-[:HAS_COLUMN]->(column) | column] AS node
REMOVE node.loaded_name
WITH node
UNWIND [(node)-[edge:FEEDS]-() WHERE edge.pair = 'databuilder' | edge] AS edge
WITH DISTINCT edge
DELETE edge
