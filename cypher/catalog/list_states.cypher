// Returns the name of each dataset of the namespace $listing, whether it is dropped, and whether any
// statement has written or described it.
MATCH (dataset:Dataset)
USING INDEX SEEK dataset:Dataset(listing, sort_name)
WHERE dataset.listing = $listing AND dataset.sort_name IS NOT NULL
RETURN collect([dataset.name, dataset.dropped IS NOT NULL, EXISTS { (dataset)<-[:WROTE|DESCRIBES]-() }])
