// Returns the turns taken at the write lock, the number of datasets, and [id, how many jobs have read
// it] of those of the datasets $ids that any has.
MATCH (store:LineageStore {id: 'store'})
RETURN store.writes, COUNT { (:Dataset) }, COLLECT {
  UNWIND $ids AS id
  MATCH (dataset:Dataset {id: id})
  WITH id, COUNT { (dataset)<-[:READS]-() } AS readers WHERE readers > 0
  RETURN [id, readers]
}
