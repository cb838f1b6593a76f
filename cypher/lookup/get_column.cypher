// Returns the name of the column $id.
MATCH (column:Column {id: $id})
RETURN column.name
