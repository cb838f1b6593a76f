// $rows: [label, id]. Removes what no statement speaks of any more. A dataset or a column that
// databuilder loaded too stays, as databuilder has it.
UNWIND $rows AS row
MATCH (node:Dataset|Column|Alias|Version|Exposure {id: row[1]})
WHERE row[0] IN labels(node)
SET node.namespace = node.loaded[1], node.name = node.loaded[2], node.loose_name = node.loaded[3]
REMOVE node.summary, node.updated, node.dropped, node.listing, node.sort_name, node.catalogs,
  node.written, node.last_word
WITH node WHERE node.loaded IS NULL AND node.loaded_name IS NULL
DETACH DELETE node
