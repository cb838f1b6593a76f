// $rows: {id, properties}.
UNWIND $rows AS row
MERGE (term:Term {id: row.id})
ON CREATE SET term.datasets = 0, term.jobs = 0
SET term += row.properties
