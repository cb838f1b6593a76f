// $wanted: {prefix, parts}. Returns the datasets, and then the jobs, whose name in lower case ends
// with one of the keys of `parts`, after a dot or a slash.
WITH $wanted.parts AS parts
RETURN COLLECT {
  MATCH (dataset:Dataset)
  USING INDEX SEEK dataset:Dataset(id)
  WHERE dataset.id STARTS WITH $wanted.prefix
    AND parts[last(split(replace(toLower(dataset.name), '/', '.'), '.'))]
  RETURN [dataset.id, dataset.key, dataset.namespace, dataset.name, dataset.dropped]
}, COLLECT {
  MATCH (job:Job)
  USING INDEX SEEK job:Job(id)
  WHERE job.id STARTS WITH $wanted.prefix AND job.listing IS NOT NULL
    AND parts[last(split(replace(toLower(job.name), '/', '.'), '.'))]
  RETURN [job.namespace, job.name]
}
