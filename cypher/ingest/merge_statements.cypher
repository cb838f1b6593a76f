// $rows: {id, properties, events: [[id, body]], job, reads, writes}: what is new about a statement.
// `job` is set only where the statement is not yet linked to it.
UNWIND $rows AS row
MERGE (statement:Statement {id: row.id})
SET statement += row.properties
FOREACH (_ IN CASE WHEN row.properties.run_id IS NULL THEN [] ELSE [1] END | SET statement:Run)
FOREACH (received IN row.events |
  MERGE (event:Event {id: received[0]})
  ON CREATE SET event.body = received[1]
  MERGE (event)-[:PART_OF]->(statement)
)
FOREACH (id IN CASE WHEN row.job IS NULL THEN [] ELSE [row.job] END |
  MERGE (job:Job {id: id})
  MERGE (statement)-[:OF]->(job)
)
FOREACH (id IN row.reads |
  MERGE (dataset:Dataset {id: id})
  MERGE (statement)-[:READ]->(dataset)
)
FOREACH (id IN row.writes |
  MERGE (dataset:Dataset {id: id})
  MERGE (statement)-[:WROTE]->(dataset)
)
