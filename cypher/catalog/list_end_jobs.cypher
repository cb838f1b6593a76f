// Returns the jobs that use the datasets $ids, and that only read or only write: each as namespace,
// name, state and time, whether it reads, and the ids of those that it uses.
UNWIND $ids AS id
MATCH (dataset:Dataset {id: id})
UNWIND [(dataset)<-[:READS]-(job) WHERE NOT EXISTS { (job)-[:WRITES]->() } | [job, true]]
  + [(dataset)<-[:WRITES]-(job) WHERE NOT EXISTS { (job)-[:READS]->() } | [job, false]] AS use
WITH use[0] AS job, use[1] AS reads, collect(id) AS ids
WHERE job.listing IS NOT NULL
RETURN collect([job.namespace, job.name, job.state, job.time, reads, ids])
