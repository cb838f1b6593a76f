// Returns, for the tables $ids and each of their columns, the table's id, the node's properties,
// and [is downstream, time, properties] of each table or column that lineage links it to.
UNWIND $ids AS id
MATCH (node:Loaded)
USING INDEX SEEK node:Loaded(`@resource`)
WHERE node.`@resource` = id
RETURN id, properties(node), [
  (node)-[link:LINK]-(other) WHERE link.`@type` = 'HAS_DOWNSTREAM' AND other.`@label` = node.`@label`
  | [startNode(link) = node, link.`@time`, properties(other)]
]
