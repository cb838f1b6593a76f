// Of Amundsen's own Neo4j, 3.5 or later: returns the highest id of a node, and of a relationship.
OPTIONAL MATCH (node)
WITH max(id(node)) AS nodes
OPTIONAL MATCH ()-[link]->()
RETURN nodes, max(id(link))
