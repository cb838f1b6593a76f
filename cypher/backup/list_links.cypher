// Returns the id of the next $limit loaded nodes after the id $after, and [start, end, properties] of
// the links that start there. Each end is a label and a key.
MATCH (node:Loaded)
USING INDEX SEEK node:Loaded(`@id`)
WHERE node.`@id` > $after
WITH node ORDER BY node.`@id` LIMIT $limit
RETURN node.`@id`, [
  (node)-[link:LINK]->(end) | [[node.`@label`, node.key], [end.`@label`, end.key], properties(link)]
]
