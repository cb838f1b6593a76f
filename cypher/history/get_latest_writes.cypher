// Returns the stamps of the versions of $dataset, DROPs aside, at the last instant up to $until
// that has one, leaving out those of the statements in $except.
MATCH (latest:Version)
USING INDEX SEEK latest:Version(dataset, time)
WHERE latest.dataset = $dataset AND latest.time <= $until
  AND latest.drop_of IS NULL AND NOT latest.statement IN $except
WITH latest
ORDER BY latest.dataset DESC, latest.time DESC LIMIT 1
MATCH (version:Version)
USING INDEX SEEK version:Version(dataset, time)
WHERE version.dataset = $dataset AND version.time = latest.time
  AND version.drop_of IS NULL AND NOT version.statement IN $except
RETURN version.time, version.run_id, version.rank, version.event_id
