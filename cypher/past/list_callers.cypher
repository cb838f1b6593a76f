// Returns [namespace, name] of each job whose SQL has ever used one of the routines' names $ids.
UNWIND $ids AS id
MATCH (location:Location {id: id})
UNWIND [(location)<-[:FOLLOWS]-(statement) | statement.job] AS follower
WITH DISTINCT follower
MATCH (job:Job {id: follower})
RETURN collect([job.namespace, job.name])
