// Returns the summary of each pair whose output is one of the datasets $ids.
UNWIND $ids AS id
MATCH (pair:Pair)
USING INDEX SEEK pair:Pair(output)
WHERE pair.output = id
RETURN pair.summary
