// Returns the keys of the $limit documents of $listing that people read most, by Amundsen's measure;
// or, if nobody's reads are loaded, that the most jobs read.
MATCH (document:Entry)
USING INDEX SEEK document:Entry(listing)
WHERE document.listing = $listing AND NOT coalesce(document.hidden_since <= $hidden_until, false)
OPTIONAL MATCH (dataset:Dataset {id: document.id})
WITH document.key AS key, document.readers * log(1 + document.reads) AS people,
  CASE WHEN dataset IS NULL THEN 0 ELSE COUNT { (dataset)<-[:READS]-() } END AS jobs
WHERE people > 0 OR jobs > 0
WITH key, people ORDER BY people DESC, jobs DESC, key LIMIT $limit
WITH collect([key, people]) AS ranked
RETURN [each IN ranked WHERE each[1] > 0 OR ranked[0][1] = 0 | each[0]]
