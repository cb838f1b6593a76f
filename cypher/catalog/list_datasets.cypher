// Returns the summaries of a page of the datasets of the namespace $listing, by name.
MATCH (dataset:Dataset)
USING INDEX SEEK dataset:Dataset(listing, sort_name)
WHERE dataset.listing = $listing AND dataset.sort_name IS NOT NULL
WITH dataset
ORDER BY dataset.listing, dataset.sort_name, dataset.id SKIP $offset LIMIT $limit
RETURN dataset.summary
