// Format 1. Ids are hashes, since an index entry holds about 8 kB and a name can be longer.
CREATE CONSTRAINT lineage_store IF NOT EXISTS FOR (n:LineageStore) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT lineage_event IF NOT EXISTS FOR (n:Event) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT lineage_statement IF NOT EXISTS FOR (n:Statement) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT lineage_job IF NOT EXISTS FOR (n:Job) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT lineage_dataset IF NOT EXISTS FOR (n:Dataset) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT lineage_column IF NOT EXISTS FOR (n:Column) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT lineage_pair IF NOT EXISTS FOR (n:Pair) REQUIRE n.id IS UNIQUE;
CREATE INDEX lineage_dataset_name IF NOT EXISTS FOR (n:Dataset) ON (n.loose_name);
CREATE INDEX lineage_dataset_key IF NOT EXISTS FOR (n:Dataset) ON (n.loose_key);
CREATE INDEX lineage_runs_of_job IF NOT EXISTS FOR (n:Run) ON (n.job, n.time);
CREATE INDEX lineage_history_of_pair IF NOT EXISTS FOR ()-[r:STATES]-() ON (r.pair, r.time);
