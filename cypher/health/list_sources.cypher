// Returns how many datasets of the generation $prefix have no writer and no edge into them, and
// [key, namespace, name] of the first $limit.
MATCH (dataset:Dataset)
USING INDEX SEEK dataset:Dataset(id)
WHERE dataset.id STARTS WITH $prefix AND dataset.dropped IS NULL AND dataset.key IS NOT NULL
  AND NOT dataset.key IN $except AND NOT EXISTS { (dataset)<-[:WRITES|FEEDS]-() }
WITH dataset ORDER BY dataset.key
WITH collect(dataset) AS found
RETURN size(found), [each IN found[..$limit] | [each.key, each.namespace, each.name]]
