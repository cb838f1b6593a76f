// Returns $id if there is such a column.
MATCH (column:Column {id: $id})
RETURN column.id
