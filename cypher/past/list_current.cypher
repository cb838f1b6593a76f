// $wanted: {jobs, words, adds_up}. Returns each job with the statements that still say what it reads:
// from the last one on that named all its reads, or from the first run under that one's parent. Of
// like ones, only the latest. With `words`, a set, they are those from the last settled one on whose
// SQL is not understood, and has one of the words. A deletion ends all up to its time.
UNWIND $wanted.jobs AS id
WITH id, COLLECT {
  MATCH (found:Statement)
  USING INDEX SEEK found:Statement(reader, time)
  WHERE found.reader = id AND found.time IS NOT NULL
    AND CASE WHEN $wanted.words IS NULL THEN found.replaces_reads ELSE found.replaces_sql END
  WITH found ORDER BY found.reader DESC, found.time DESC, found.id DESC LIMIT 1
  RETURN [found.time, CASE WHEN $wanted.adds_up THEN found.parent END]
}[0] AS last
WITH id, last, last[1] AS parent
WITH id, coalesce(COLLECT {
  MATCH (run:Run)
  USING INDEX SEEK run:Run(parent, time)
  WHERE run.parent = parent AND run.time IS NOT NULL
  RETURN run.time ORDER BY run.parent, run.time LIMIT 1
}[0], last[0], $since) AS since
MATCH (job:Job {id: id})
WITH id, CASE WHEN job.deleted_until >= since THEN job.deleted_until + 1 ELSE since END AS since
CALL (id, since) {
  MATCH (found:Statement)
  USING INDEX SEEK found:Statement(reader, time)
  WHERE found.reader = id AND found.time >= since
    AND ($wanted.words IS NULL OR any(word IN found.unread_words WHERE $wanted.words[word]))
  WITH found.reading AS reading, max([found.time, found.id]) AS latest
  RETURN latest[1] AS statement
}
RETURN collect([id, statement])
