// Returns id, reads and [name, category] of the badges of the loaded nodes among $ids.
UNWIND $ids AS id
MATCH (node:Loaded {`@id`: id})
RETURN id,
  [(node)<-[link:LINK]-() WHERE link.`@reverse` = 'READ_BY' | link.read_count],
  [(node)<-[link:LINK]-(badge) WHERE link.`@reverse` = 'HAS_BADGE' | [badge.key, badge.category]]
