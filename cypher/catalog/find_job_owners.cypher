// Returns the owners of the jobs of the generation $prefix that have $text in them.
MATCH (job:Job)
USING INDEX SEEK job:Job(listed_in, updated)
WHERE job.listed_in = $prefix AND job.updated IS NOT NULL
UNWIND job.owners AS owner
WITH owner WHERE toLower(owner) CONTAINS $text
RETURN collect(DISTINCT owner)
