// $rows: [start, end, type, reverse type]. Returns those that are stored, with their properties.
UNWIND $rows AS row
MATCH (start:Loaded {`@id`: row[0]}), (end:Loaded {`@id`: row[1]})
CALL (start, end, row) {
  MATCH (start)-[link:LINK]->(end)
  WHERE link.`@type` = row[2] AND link.`@reverse` = row[3]
  RETURN link
}
RETURN row, properties(link)
