// $rows: [namespace, more datasets, more jobs]. Keeps the totals that its lists show.
UNWIND $rows AS row
WITH row[0] AS id, sum(row[1]) AS datasets, sum(row[2]) AS jobs
MATCH (term:Term {id: id})
SET term.datasets = term.datasets + datasets, term.jobs = term.jobs + jobs
