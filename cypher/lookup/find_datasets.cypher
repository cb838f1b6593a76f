// Returns the datasets whose name, or key, is $loose in any letter case.
MATCH (dataset:Dataset)
WHERE dataset.loose_name = $loose OR dataset.loose_key = $loose
RETURN dataset.id, dataset.key, dataset.namespace, dataset.name
ORDER BY dataset.key
