// Deletes the nodes $ids with their links.
UNWIND $ids AS id
MATCH (node:Loaded {`@id`: id})
DETACH DELETE node
