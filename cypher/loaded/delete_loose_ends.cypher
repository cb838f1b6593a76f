// Deletes those nodes among $ids that only links had named, and that have none left.
UNWIND $ids AS id
MATCH (node:Loaded {`@id`: id})
WHERE node.published_tag IS NULL AND NOT EXISTS { (node)-[:LINK]-() }
DELETE node
