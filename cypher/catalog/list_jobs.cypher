// Returns [namespace, name, state, time] of the jobs that read the dataset $id, and that write it.
MATCH (dataset:Dataset {id: $id})
RETURN [(dataset)<-[:READS]-(job) | [job.namespace, job.name, job.state, job.time]],
  [(dataset)<-[:WRITES]-(job) | [job.namespace, job.name, job.state, job.time]]
