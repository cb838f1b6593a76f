// Returns source, target and job of the edges out of the datasets $ids that say nothing of columns.
UNWIND $ids AS id
MATCH (source:Dataset {id: id})
WITH source, [
  (source)-[:HAS_COLUMN]->()-[edge:FEEDS]->()<-[:HAS_COLUMN]-(target) | [target.id, edge.pair]
] AS seen
UNWIND [(source)-[edge:FEEDS]->(target) | [target, edge.pair]] AS found
WITH source, found[0] AS target, found[1] AS id, seen
WHERE none(each IN seen WHERE each[0] = target.id AND id IN [each[1], 'databuilder'])
OPTIONAL MATCH (pair:Pair {id: id})
OPTIONAL MATCH (job:Job {id: pair.job})
RETURN source.key, target.key, job.namespace, job.name
ORDER BY source.key, target.key, job.namespace, job.name
