// Returns whether it reads, the ids of its outputs if asked $with_outputs, and namespace, name, state
// and time, of each job that uses the dataset $id.
// A job that was once deleted counts only by its later statements.
MATCH (dataset:Dataset {id: $id})
UNWIND [(dataset)<-[use:READS|WRITES]-(job) | [type(use) = 'READS', job]] AS use
WITH dataset, use[0] AS reads, use[1] AS job
WHERE job.only_reads IS NULL AND (job.deleted_until IS NULL OR EXISTS {
  MATCH (dataset)<-[link:READ|WROTE]-(statement)
  WHERE statement.job = job.id AND statement.time > job.deleted_until
    AND (type(link) = 'READ') = reads
})
RETURN reads, CASE WHEN $with_outputs THEN [(job)-[:WRITES]->(output) | output.id] END,
  job.namespace, job.name, job.state, job.time
