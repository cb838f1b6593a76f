// Returns, for each link of the nodes $ids whose type as seen from there is among $types (null:
// any), the node's id, that type, the link's properties and the other node's.
UNWIND $ids AS id
MATCH (node:Loaded {`@id`: id})
UNWIND [(node)-[link:LINK]->(other) WHERE $types IS NULL OR link.`@type` IN $types
    | [link.`@type`, link, other]]
  + [(node)<-[link:LINK]-(other) WHERE $types IS NULL OR link.`@reverse` IN $types
    | [link.`@reverse`, link, other]] AS found
RETURN id, found[0], properties(found[1]), properties(found[2])
