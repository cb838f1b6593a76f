// Returns the keys of the $limit nodes labelled $label that are read most by those who read what
// the user $id reads.
MATCH (user:Loaded {`@id`: $id})
UNWIND [(user)-[read:LINK {`@type`: 'READ'}]->(own) WHERE own.`@label` = $label | own] AS own
UNWIND [(own)<-[:LINK {`@type`: 'READ'}]-(peer) WHERE peer <> user | peer] AS peer
WITH DISTINCT peer
UNWIND [(peer)-[read:LINK {`@type`: 'READ'}]->(other) WHERE other.`@label` = $label
  | [other.key, toIntegerOrNull(read.read_count)]] AS found
WITH found[0] AS key, count(*) * log(1 + abs(sum(found[1]))) AS score
RETURN key
ORDER BY score DESC, key
LIMIT $limit
