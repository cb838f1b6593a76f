// Returns key, namespace and name of each dataset of the generation $prefix, whether events name
// it, and whether databuilder does; then whether it is dropped, written and read, and its summary if
// jobs have reached it through several catalogs.
MATCH (dataset:Dataset)
USING INDEX SEEK dataset:Dataset(id)
WHERE dataset.id STARTS WITH $prefix
RETURN dataset.key, dataset.namespace, dataset.name, dataset.summary IS NOT NULL,
  dataset.loaded IS NOT NULL, dataset.dropped IS NOT NULL, COUNT { (dataset)<-[:WRITES]-() } > 0,
  COUNT { (dataset)<-[:READS]-() } > 0, CASE WHEN dataset.catalogs > 1 THEN dataset.summary END
