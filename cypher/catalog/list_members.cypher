// Returns the names of up to $limit datasets of the namespace $listing that are not dropped, and of
// as many of its jobs that are not deleted.
RETURN COLLECT {
  MATCH (dataset:Dataset)
  USING INDEX SEEK dataset:Dataset(listing, sort_name)
  WHERE dataset.listing = $listing AND dataset.sort_name IS NOT NULL AND dataset.dropped IS NULL
  RETURN dataset.name LIMIT $limit
}, COLLECT {
  MATCH (job:Job)
  USING INDEX SEEK job:Job(listing, updated)
  WHERE job.listing = $listing AND job.updated IS NOT NULL
  RETURN job.name LIMIT $limit
}
