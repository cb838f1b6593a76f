// $rows: [label, id]. Removes what no statement speaks of any more.
UNWIND $rows AS row
MATCH (node:Dataset|Column|Alias|Version {id: row[1]})
WHERE row[0] IN labels(node)
DETACH DELETE node
