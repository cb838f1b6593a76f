// $rows: [job, dataset]. Unlists the job as reader or writer unless a statement of its still says so.
UNWIND $rows AS row
MATCH (job:Job {id: row[0]}), (dataset:Dataset {id: row[1]})
CALL (job, dataset) {
  MATCH (job)-[use:READS|WRITES]->(dataset)
  WHERE NOT EXISTS {
    MATCH (dataset)<-[link:READ|WROTE]-(statement)
    WHERE statement.job = job.id AND (type(link) = 'READ') = (type(use) = 'READS')
  }
  DELETE use
}
