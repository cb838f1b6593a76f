// $rows: [job, reads, writes]. Lists a job as a reader and a writer of those datasets.
UNWIND $rows AS row
MATCH (job:Job {id: row[0]})
FOREACH (id IN row[1] |
  MERGE (dataset:Dataset {id: id})
  MERGE (job)-[:READS]->(dataset)
)
FOREACH (id IN row[2] |
  MERGE (dataset:Dataset {id: id})
  MERGE (job)-[:WRITES]->(dataset)
)
