// Returns the id and the properties of the next $limit loaded nodes after the id $after.
MATCH (node:Loaded)
USING INDEX SEEK node:Loaded(`@id`)
WHERE node.`@id` > $after
WITH node ORDER BY node.`@id` LIMIT $limit
RETURN node.`@id`, properties(node)
