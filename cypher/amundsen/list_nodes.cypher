// Of Amundsen's own Neo4j: returns the labels and the properties of the nodes with the ids $ids.
MATCH (node) WHERE id(node) IN $ids
RETURN labels(node), properties(node)
