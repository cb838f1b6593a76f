// Returns the properties of the loaded nodes among $ids.
UNWIND $ids AS id
MATCH (node:Loaded {`@id`: id})
RETURN properties(node)
