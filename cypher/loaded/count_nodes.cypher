// Returns how many nodes have the label $name, and how many of them a tag before $tag.
MATCH (node:Loaded)
USING INDEX SEEK node:Loaded(`@label`, published_tag)
WHERE node.`@label` = $name AND node.published_tag IS NOT NULL
RETURN count(*), count(CASE WHEN node.published_tag < $tag THEN 1 END)
