// Returns the properties of one node of each resource, among the first $limit nodes of those
// after the id $after; and how many nodes that were.
MATCH (node:Loaded)
USING INDEX SEEK node:Loaded(`@resource`)
WHERE node.`@resource` > $after
WITH node ORDER BY node.`@resource` LIMIT $limit
WITH node.`@resource` AS resource, collect(node) AS nodes
RETURN properties(nodes[0]), size(nodes)
ORDER BY resource
