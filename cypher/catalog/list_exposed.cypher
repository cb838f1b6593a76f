// Returns each of the dashboards $ids with the key and the summary of each dataset that feeds it.
UNWIND $ids AS id
MATCH (exposure:Exposure) USING INDEX SEEK exposure:Exposure(id) WHERE exposure.id STARTS WITH id
MATCH (dataset:Dataset {id: exposure.dataset})
WHERE dataset.summary IS NOT NULL
RETURN id, dataset.key, dataset.summary
