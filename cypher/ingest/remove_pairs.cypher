// $rows: ids of pairs. Removes those that no statement speaks of any more.
UNWIND $rows AS id
MATCH (pair:Pair {id: id})
WHERE NOT EXISTS { (pair)<-[:STATES]-() }
DELETE pair
