// Deletes up to $limit derived nodes whose id starts with $prefix, or if they have very many
// relationships, some of those. Returns how many nodes it found.
// The pattern spares the nodes of anyone else who uses these labels in the database.
CALL () {
  MATCH (node:Statement) USING INDEX SEEK node:Statement(id) WHERE node.id STARTS WITH $prefix RETURN node
  UNION ALL
  MATCH (node:Version) USING INDEX SEEK node:Version(id) WHERE node.id STARTS WITH $prefix RETURN node
  UNION ALL
  MATCH (node:Pair) USING INDEX SEEK node:Pair(id) WHERE node.id STARTS WITH $prefix RETURN node
  UNION ALL
  MATCH (node:SqlPair) USING INDEX SEEK node:SqlPair(id) WHERE node.id STARTS WITH $prefix RETURN node
  UNION ALL
  MATCH (node:SqlTable) USING INDEX SEEK node:SqlTable(id) WHERE node.id STARTS WITH $prefix RETURN node
  UNION ALL
  MATCH (node:Column) USING INDEX SEEK node:Column(id) WHERE node.id STARTS WITH $prefix RETURN node
  UNION ALL
  MATCH (node:Alias) USING INDEX SEEK node:Alias(id) WHERE node.id STARTS WITH $prefix RETURN node
  UNION ALL
  MATCH (node:Location) USING INDEX SEEK node:Location(id) WHERE node.id STARTS WITH $prefix RETURN node
  UNION ALL
  MATCH (node:Dataset) USING INDEX SEEK node:Dataset(id) WHERE node.id STARTS WITH $prefix RETURN node
  UNION ALL
  MATCH (node:Job) USING INDEX SEEK node:Job(id) WHERE node.id STARTS WITH $prefix RETURN node
  UNION ALL
  MATCH (node:Term) USING INDEX SEEK node:Term(id) WHERE node.id STARTS WITH $prefix RETURN node
  UNION ALL
  MATCH (node:Exposure) USING INDEX SEEK node:Exposure(id) WHERE node.id STARTS WITH $prefix RETURN node
  UNION ALL
  MATCH (node:EarlierKey) USING INDEX SEEK node:EarlierKey(id) WHERE node.id STARTS WITH $prefix RETURN node
  UNION ALL
  MATCH (node:Entry) USING INDEX SEEK node:Entry(id) WHERE node.id STARTS WITH $prefix RETURN node
}
WITH node WHERE node.id =~ '[0-9a-f]{32,}'
WITH node LIMIT $limit
WITH collect(node) AS nodes
CALL (nodes) {
  UNWIND nodes AS node
  MATCH (node)-[link]-()
  WITH DISTINCT link LIMIT 5 * $limit
  DELETE link
  RETURN count(*) AS links
}
FOREACH (node IN CASE WHEN links < 5 * $limit THEN nodes END | DETACH DELETE node)
RETURN size(nodes)
