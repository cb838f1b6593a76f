// Returns the size of a page, and label, key, namespace, name and time of its hits: the datasets and
// jobs of the generation $prefix whose name, or second name, holds $text in any letter case.
// A null filter lets all pass.
WITH toLower($text) AS text
CALL (text) {
  MATCH (found:Dataset)
  WHERE found.id STARTS WITH $prefix AND found.listing IS NOT NULL AND (
    toLower(found.name) CONTAINS text
    OR any(name IN [(found)<-[:NAMES]-(alias) | alias.name] WHERE toLower(name) CONTAINS text)
  )
  RETURN 'Table' AS label, found
  UNION ALL
  MATCH (found:Job)
  WHERE found.id STARTS WITH $prefix AND found.listing IS NOT NULL
    AND toLower(found.name) CONTAINS text
  RETURN 'Job' AS label, found
}
WITH label, found
WHERE coalesce(label = $label, true) AND ($namespaces IS NULL OR found.namespace IN $namespaces)
  AND coalesce(found.updated < $updated_before, true) AND coalesce(found.updated > $updated_after, true)
WITH label, found
ORDER BY CASE WHEN $latest_first THEN -found.updated END, found.name, found.namespace, label DESC
SKIP $offset LIMIT $limit
RETURN count(*), collect([label, coalesce(found.key, ''), found.namespace, found.name, found.updated])
