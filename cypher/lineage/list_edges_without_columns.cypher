// Returns source, target and job of the edges out of the datasets $ids that do not say which
// columns' values pass along them.
UNWIND $ids AS id
MATCH (source:Dataset {id: id})
WITH source, [
  (source)-[:HAS_COLUMN]->()-[edge:FEEDS]->()<-[:HAS_COLUMN]-(target) | [target.id, edge.pair]
] AS seen
UNWIND [(source)-[edge:FEEDS]->(target) | [target, edge.pair]] AS found
WITH source, found[0] AS target, found[1] AS id, seen
OPTIONAL MATCH (pair:Pair {id: id})
WITH source, target, id, seen, pair
WHERE pair.only_filters OR none(each IN seen WHERE each[0] = target.id AND id IN [each[1], 'databuilder'])
OPTIONAL MATCH (job:Job {id: pair.job})
RETURN source.key, target.key, job.namespace, job.name
ORDER BY source.key, target.key, job.namespace, job.name
