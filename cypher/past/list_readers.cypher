// Returns [namespace, name] of each job that has ever read one of the datasets $ids, unless its
// namespace has the text $unless.
UNWIND $ids AS id
MATCH (dataset:Dataset {id: id})
UNWIND [(dataset)<-[:READS]-(job) WHERE $unless IS NULL OR NOT job.namespace CONTAINS $unless | job] AS job
WITH DISTINCT job
RETURN collect([job.namespace, job.name])
