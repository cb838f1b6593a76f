// Returns type, namespace, name and time of a page of the datasets and jobs of the generation
// $prefix whose name, or second name, holds $text in any letter case. A null filter lets all pass.
WITH toLower($text) AS text
CALL (text) {
  MATCH (found:Dataset)
  WHERE found.id STARTS WITH $prefix AND found.listing IS NOT NULL AND (
    toLower(found.name) CONTAINS text
    OR any(name IN [(found)<-[:NAMES]-(alias) | alias.name] WHERE toLower(name) CONTAINS text)
  )
  RETURN 'DATASET' AS type, found
  UNION ALL
  MATCH (found:Job)
  WHERE found.id STARTS WITH $prefix AND found.listing IS NOT NULL
    AND toLower(found.name) CONTAINS text
  RETURN 'JOB' AS type, found
}
WITH type, found
WHERE coalesce(type = $type, true) AND ($namespaces IS NULL OR found.namespace IN $namespaces)
  AND coalesce(found.updated < $before, true) AND coalesce(found.updated > $after, true)
RETURN type, found.namespace, found.name, found.updated
ORDER BY CASE WHEN $latest_first THEN -found.updated END, found.name, found.namespace, type
SKIP $offset LIMIT $limit
