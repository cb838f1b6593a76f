// $rows: [id, dataset]. The id starts with that of the dashboard that the dataset feeds.
UNWIND $rows AS row
MERGE (exposure:Exposure {id: row[0]})
SET exposure.dataset = row[1]
