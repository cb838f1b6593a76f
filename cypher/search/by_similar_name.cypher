// As by_part_of_name, for the $limit datasets of the generation $prefix whose names hold the most of
// the lower-case $fragments.
MATCH (dataset:Dataset)
WHERE dataset.id STARTS WITH $prefix
WITH dataset, toLower(dataset.name) AS name
WITH dataset, size([fragment IN $fragments WHERE name CONTAINS fragment]) AS shared
WHERE shared > 0
WITH dataset ORDER BY shared DESC, size(dataset.name), dataset.key LIMIT $limit
RETURN count(*), collect(['Table', dataset.key, dataset.namespace, dataset.name])
