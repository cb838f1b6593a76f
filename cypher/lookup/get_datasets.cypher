// Returns id, key, namespace and name of the stored datasets among $ids, in that order.
// A location that a table has claimed gives that table, unless databuilder has loaded it.
UNWIND $ids AS id
OPTIONAL MATCH (location:Location {id: id})
WHERE NOT EXISTS { MATCH (own:Dataset {id: id}) WHERE own.loaded IS NOT NULL }
MATCH (dataset:Dataset {id: coalesce(location.dataset, id)})
RETURN dataset.id, dataset.key, dataset.namespace, dataset.name
