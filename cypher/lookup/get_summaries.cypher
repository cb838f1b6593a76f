// Returns id, key, namespace and name of the datasets among $ids, and their summary if events name
// them.
UNWIND $ids AS id
MATCH (dataset:Dataset {id: id})
RETURN collect([id, dataset.key, dataset.namespace, dataset.name, dataset.summary])
