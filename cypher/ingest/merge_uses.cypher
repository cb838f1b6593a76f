// $rows: {job, reads, writes}. Lists a job as a reader and a writer of those datasets.
UNWIND $rows AS row
MATCH (job:Job {id: row.job})
FOREACH (id IN row.reads |
  MERGE (dataset:Dataset {id: id})
  MERGE (job)-[:READS]->(dataset)
)
FOREACH (id IN row.writes |
  MERGE (dataset:Dataset {id: id})
  MERGE (job)-[:WRITES]->(dataset)
)
