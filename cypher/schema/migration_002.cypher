// Format 2: versions, locations, second names and terms, and an index behind every paged list.
CREATE CONSTRAINT lineage_version IF NOT EXISTS FOR (n:Version) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT lineage_location IF NOT EXISTS FOR (n:Location) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT lineage_alias IF NOT EXISTS FOR (n:Alias) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT lineage_term IF NOT EXISTS FOR (n:Term) REQUIRE n.id IS UNIQUE;
CREATE INDEX lineage_alias_name IF NOT EXISTS FOR (n:Alias) ON (n.loose_name);
CREATE INDEX lineage_alias_key IF NOT EXISTS FOR (n:Alias) ON (n.loose_key);
CREATE INDEX lineage_pairs_of_output IF NOT EXISTS FOR (n:Pair) ON (n.output);
CREATE INDEX lineage_pairs_of_job IF NOT EXISTS FOR (n:Pair) ON (n.job);
CREATE INDEX lineage_versions IF NOT EXISTS FOR (n:Version) ON (n.dataset, n.time);
CREATE INDEX lineage_drops IF NOT EXISTS FOR (n:Version) ON (n.drop_of, n.time);
CREATE INDEX lineage_settled IF NOT EXISTS FOR (n:Statement) ON (n.settled_job, n.time);
CREATE INDEX lineage_children IF NOT EXISTS FOR (n:Run) ON (n.parent, n.time);
CREATE INDEX lineage_running IF NOT EXISTS FOR (n:Run) ON (n.running_in, n.time);
CREATE INDEX lineage_terms IF NOT EXISTS FOR (n:Term) ON (n.listing, n.sort_name);
CREATE INDEX lineage_datasets IF NOT EXISTS FOR (n:Dataset) ON (n.listing, n.sort_name);
CREATE INDEX lineage_jobs IF NOT EXISTS FOR (n:Job) ON (n.listing, n.updated);
CREATE INDEX lineage_all_jobs IF NOT EXISTS FOR (n:Job) ON (n.listed_in, n.updated);
CREATE INDEX lineage_events IF NOT EXISTS FOR (n:Event) ON (n.namespace, n.id);
