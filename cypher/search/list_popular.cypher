// Returns the keys of the $limit entries of $listing that people read most, by Amundsen's measure;
// or, if nobody's reads are loaded, that the most jobs read.
MATCH (entry:Entry)
USING INDEX SEEK entry:Entry(listing)
WHERE entry.listing = $listing AND NOT coalesce(entry.hidden_since <= $hidden_until, false)
OPTIONAL MATCH (dataset:Dataset {id: entry.id})
WITH entry.key AS key, entry.readers * log(1 + entry.reads) AS people,
  CASE WHEN dataset IS NULL THEN 0 ELSE COUNT { (dataset)<-[:READS]-() } END AS jobs
WHERE people > 0 OR jobs > 0
WITH key, people ORDER BY people DESC, jobs DESC, key LIMIT $limit
WITH collect([key, people]) AS ranked
RETURN [each IN ranked WHERE each[1] > 0 OR ranked[0][1] = 0 | each[0]]
