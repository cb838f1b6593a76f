// Format 8: the naming rules, runs that add up under a parent, and dbt's exposures.
CREATE INDEX lineage_siblings IF NOT EXISTS FOR ()-[r:STATES]-() ON (r.siblings, r.time);
CREATE INDEX lineage_column_siblings IF NOT EXISTS FOR ()-[r:STATES]-() ON (r.column_siblings, r.time);
CREATE INDEX lineage_pairs_of_shared_job IF NOT EXISTS FOR (n:Pair) ON (n.shared_job);
CREATE CONSTRAINT lineage_exposure IF NOT EXISTS FOR (n:Exposure) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT lineage_earlier_key IF NOT EXISTS FOR (n:EarlierKey) REQUIRE n.id IS UNIQUE;
