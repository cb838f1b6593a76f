// $rows: the ids of tables and pairs that no query speaks of any more.
UNWIND $rows AS id
MATCH (node:SqlTable|SqlPair {id: id})
DELETE node
