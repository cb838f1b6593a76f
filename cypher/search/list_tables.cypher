// Returns [key, namespace, name, owners, tags] of the tables of $listing whose name starts with
// $folder. The tags include badges, and a null filter lets all pass.
MATCH (document:Entry)
USING INDEX SEEK document:Entry(listing)
WHERE document.listing = $listing AND NOT coalesce(document.hidden_since <= $hidden_until, false)
  AND ($owner IS NULL OR $owner IN document.owners)
MATCH (dataset:Dataset {id: document.id})
WITH document, dataset,
  document.tags + [i IN range(0, size(document.badges) / 2 - 1) | document.badges[2 * i]] AS tags
WHERE ($namespace IS NULL OR dataset.namespace = $namespace) AND ($tag IS NULL OR $tag IN tags)
  AND left(dataset.name, size($folder)) = $folder
RETURN collect([dataset.key, dataset.namespace, dataset.name, document.owners, tags])
