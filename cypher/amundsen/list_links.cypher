// Of Amundsen's own Neo4j: returns type and properties of the relationships with the ids $ids, the
// labels and the properties of both ends, and the types of those that lead back.
MATCH (source)-[link]->(target) WHERE id(link) IN $ids
RETURN type(link), properties(link), labels(source), properties(source), labels(target), properties(target),
  [(target)-[back]->(source) | type(back)]
