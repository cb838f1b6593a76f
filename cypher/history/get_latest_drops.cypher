// Returns the stamps of the DROPs of $dataset at the last instant up to $until that has one,
// leaving out those of the statements in $except.
MATCH (latest:Version)
USING INDEX SEEK latest:Version(drop_of, time)
WHERE latest.drop_of = $dataset AND latest.time <= $until AND NOT latest.statement IN $except
WITH latest
ORDER BY latest.drop_of DESC, latest.time DESC LIMIT 1
MATCH (version:Version)
USING INDEX SEEK version:Version(drop_of, time)
WHERE version.drop_of = $dataset AND version.time = latest.time AND NOT version.statement IN $except
RETURN version.time, version.run_id, version.rank, version.event_id
