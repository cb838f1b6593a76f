CYPHER replan=skip
// $wanted: {loaded, edited, datasets, prefix}. Returns id, reads and [name, category] of the badges of
// those `loaded` nodes that have any; the edits of the badges of the resources `edited`, under their
// earlier keys too; how many jobs have read each of `datasets`; and the turns taken at the write lock.
MATCH (store:LineageStore {id: 'store'})
RETURN COLLECT {
  UNWIND $wanted.loaded AS id
  MATCH (node:Loaded {`@id`: id})
  WITH id,
    [(node)<-[link:LINK]-() WHERE link.`@reverse` = 'READ_BY' | link.read_count] AS reads,
    [(node)<-[link:LINK]-(badge) WHERE link.`@reverse` = 'HAS_BADGE' | [badge.key, badge.category]] AS badges
  WHERE reads <> [] OR badges <> []
  RETURN [id, reads, badges]
}, COLLECT {
  WITH COUNT { (:EarlierKey) } AS earlier_keys
  UNWIND $wanted.edited AS id
  UNWIND CASE WHEN earlier_keys > 0 THEN [id] + COLLECT {
    MATCH (earlier:EarlierKey) USING INDEX SEEK earlier:EarlierKey(id)
    WHERE earlier.id STARTS WITH $wanted.prefix + id
    RETURN earlier.resource
  } ELSE [id] END AS resource
  MATCH (edit:Edit)
  USING INDEX SEEK edit:Edit(resource)
  WHERE edit.resource = resource AND edit.field = 'badge'
  RETURN [id, edit.turn, edit.field, edit.name, edit.value, edit.column]
}, COLLECT {
  UNWIND $wanted.datasets AS id
  OPTIONAL MATCH (dataset:Dataset {id: id})
  RETURN COUNT { (dataset)<-[:READS]-() }
}, store.writes
