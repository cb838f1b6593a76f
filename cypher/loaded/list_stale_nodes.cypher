// Returns the properties of up to $limit nodes with the label $name and a tag before $tag.
MATCH (node:Loaded)
USING INDEX SEEK node:Loaded(`@label`, published_tag)
WHERE node.`@label` = $name AND node.published_tag < $tag
RETURN properties(node)
LIMIT $limit
