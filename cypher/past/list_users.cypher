// Returns each of the datasets $ids with each job that has ever used it, and whether it read it.
UNWIND $ids AS id
MATCH (dataset:Dataset {id: id})
UNWIND [(dataset)<-[use:READS|WRITES]-(job) | [job.namespace, job.name, type(use) = 'READS']] AS use
RETURN collect([id, use[0], use[1], use[2]])
