// Returns id, key, namespace and name of the stored datasets among $ids, in that order.
UNWIND $ids AS id
MATCH (dataset:Dataset {id: id})
RETURN id, dataset.key, dataset.namespace, dataset.name
