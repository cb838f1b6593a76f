// $rows: {id, properties, events: [[id, body, namespace]], job, versions: [[id, properties]]} and,
// under each type of link, the ids that it newly goes to. `job` is set only if that link is new.
UNWIND $rows AS row
MERGE (statement:Statement {id: row.id})
SET statement += row.properties
FOREACH (_ IN CASE WHEN row.properties.run_id IS NULL THEN [] ELSE [1] END | SET statement:Run)
FOREACH (received IN row.events |
  MERGE (event:Event {id: received[0]})
  ON CREATE SET event.body = received[1]
  SET event.namespace = received[2]
  MERGE (event)-[:PART_OF]->(statement)
)
FOREACH (id IN CASE WHEN row.job IS NULL THEN [] ELSE [row.job] END |
  MERGE (job:Job {id: id})
  MERGE (statement)-[:OF]->(job)
)
FOREACH (id IN row.READ |
  MERGE (dataset:Dataset {id: id})
  MERGE (statement)-[:READ]->(dataset)
)
FOREACH (id IN row.WROTE |
  MERGE (dataset:Dataset {id: id})
  MERGE (statement)-[:WROTE]->(dataset)
)
FOREACH (id IN row.IMPLIES |
  MERGE (dataset:Dataset {id: id})
  MERGE (statement)-[:IMPLIES]->(dataset)
)
FOREACH (id IN row.FOLLOWS |
  MERGE (location:Location {id: id})
  MERGE (statement)-[:FOLLOWS]->(location)
)
FOREACH (made IN row.versions |
  MERGE (version:Version {id: made[0]})
  SET version += made[1]
  MERGE (dataset:Dataset {id: made[1].dataset})
  MERGE (statement)-[:MADE]->(version)
  MERGE (version)-[:VERSION_OF]->(dataset)
)
