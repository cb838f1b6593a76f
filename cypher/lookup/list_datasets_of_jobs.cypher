// Returns whether it is read, and id, key, namespace and name, of each dataset that one of the jobs
// $ids has used, unless it is dropped.
UNWIND $ids AS id
MATCH (job:Job {id: id})
UNWIND [(job)-[use:READS|WRITES]->(dataset) WHERE dataset.dropped IS NULL | [type(use) = 'READS', dataset]] AS use
RETURN DISTINCT use[0], use[1].id, use[1].key, use[1].namespace, use[1].name
