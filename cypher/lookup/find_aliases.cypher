// Returns the second names whose name, or key, is $loose in any letter case, each with its dataset.
MATCH (alias:Alias)
WHERE alias.loose_name = $loose OR alias.loose_key = $loose
UNWIND [(alias)-[:NAMES]->(dataset) | dataset] AS dataset
RETURN [alias.id, alias.key, alias.namespace, alias.name],
  [dataset.id, dataset.key, dataset.namespace, dataset.name]
ORDER BY dataset.key, alias.key
