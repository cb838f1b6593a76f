// Returns key, namespace and name of each dataset of the generation $prefix, whether events name
// it, and whether databuilder does.
MATCH (dataset:Dataset)
USING INDEX SEEK dataset:Dataset(id)
WHERE dataset.id STARTS WITH $prefix
RETURN dataset.key, dataset.namespace, dataset.name, dataset.summary IS NOT NULL,
  dataset.loaded IS NOT NULL
