// Every constraint and index. Ids are hashes, since an index entry holds about 8 kB and a name can be
// longer.
CREATE CONSTRAINT lineage_alias IF NOT EXISTS FOR (n:Alias) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT lineage_column IF NOT EXISTS FOR (n:Column) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT lineage_dataset IF NOT EXISTS FOR (n:Dataset) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT lineage_earlier_key IF NOT EXISTS FOR (n:EarlierKey) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT lineage_edit IF NOT EXISTS FOR (n:Edit) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT lineage_entry IF NOT EXISTS FOR (n:Entry) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT lineage_event IF NOT EXISTS FOR (n:Event) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT lineage_exposure IF NOT EXISTS FOR (n:Exposure) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT lineage_job IF NOT EXISTS FOR (n:Job) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT lineage_alerts IF NOT EXISTS FOR (n:LineageAlerts) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT lineage_lease IF NOT EXISTS FOR (n:LineageLease) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT lineage_store IF NOT EXISTS FOR (n:LineageStore) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT lineage_work IF NOT EXISTS FOR (n:LineageWork) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT lineage_loaded IF NOT EXISTS FOR (n:Loaded) REQUIRE n.`@id` IS UNIQUE;
CREATE CONSTRAINT lineage_location IF NOT EXISTS FOR (n:Location) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT lineage_pair IF NOT EXISTS FOR (n:Pair) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT lineage_sql_pair IF NOT EXISTS FOR (n:SqlPair) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT lineage_sql_table IF NOT EXISTS FOR (n:SqlTable) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT lineage_statement IF NOT EXISTS FOR (n:Statement) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT lineage_target IF NOT EXISTS FOR (n:Target) REQUIRE n.name IS UNIQUE;
CREATE CONSTRAINT lineage_term IF NOT EXISTS FOR (n:Term) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT lineage_version IF NOT EXISTS FOR (n:Version) REQUIRE n.id IS UNIQUE;
CREATE INDEX lineage_alias_name IF NOT EXISTS FOR (n:Alias) ON (n.loose_name);
CREATE INDEX lineage_alias_key IF NOT EXISTS FOR (n:Alias) ON (n.loose_key);
CREATE INDEX lineage_dataset_name IF NOT EXISTS FOR (n:Dataset) ON (n.loose_name);
CREATE INDEX lineage_dataset_key IF NOT EXISTS FOR (n:Dataset) ON (n.loose_key);
CREATE INDEX lineage_datasets IF NOT EXISTS FOR (n:Dataset) ON (n.listing, n.sort_name);
CREATE INDEX lineage_edits_of_resource IF NOT EXISTS FOR (n:Edit) ON (n.resource);
CREATE INDEX lineage_edits_of_user IF NOT EXISTS FOR (n:Edit) ON (n.user);
CREATE INDEX lineage_stale_entries IF NOT EXISTS FOR (n:Entry) ON (n.stale);
CREATE INDEX lineage_entries IF NOT EXISTS FOR (n:Entry) ON (n.listing);
CREATE FULLTEXT INDEX lineage_search IF NOT EXISTS
  FOR (n:Entry) ON EACH [n.name_words, n.place_words, n.other_words]
  OPTIONS {indexConfig: {`fulltext.analyzer`: 'whitespace'}};
CREATE INDEX lineage_events IF NOT EXISTS FOR (n:Event) ON (n.namespace, n.id);
CREATE INDEX lineage_arrivals IF NOT EXISTS FOR (n:Event) ON (n.arrival);
CREATE INDEX lineage_late_events IF NOT EXISTS FOR (n:Event) ON (n.late);
CREATE INDEX lineage_purged_events IF NOT EXISTS FOR (n:Event) ON (n.purged);
CREATE INDEX lineage_jobs IF NOT EXISTS FOR (n:Job) ON (n.listing, n.updated);
CREATE INDEX lineage_all_jobs IF NOT EXISTS FOR (n:Job) ON (n.listed_in, n.updated);
CREATE INDEX lineage_jobs_with_unread_sql IF NOT EXISTS FOR (n:Job) ON (n.unread_in);
CREATE INDEX lineage_jobs_of_source IF NOT EXISTS FOR (n:Job) ON (n.source);
CREATE INDEX lineage_link_tags IF NOT EXISTS FOR ()-[r:LINK]-() ON (r.`@type`, r.published_tag);
CREATE INDEX lineage_reverse_link_tags IF NOT EXISTS
  FOR ()-[r:LINK]-() ON (r.`@reverse`, r.published_tag);
CREATE INDEX lineage_loaded_parts IF NOT EXISTS FOR (n:Loaded) ON (n.`@resource`);
CREATE INDEX lineage_loaded_tags IF NOT EXISTS FOR (n:Loaded) ON (n.`@label`, n.published_tag);
CREATE INDEX lineage_pairs_of_output IF NOT EXISTS FOR (n:Pair) ON (n.output);
CREATE INDEX lineage_pairs_of_job IF NOT EXISTS FOR (n:Pair) ON (n.job);
CREATE INDEX lineage_pairs_of_shared_job IF NOT EXISTS FOR (n:Pair) ON (n.shared_job);
CREATE INDEX lineage_backlog IF NOT EXISTS FOR (n:Pending) ON (n.since);
CREATE INDEX lineage_runs_of_job IF NOT EXISTS FOR (n:Run) ON (n.job, n.time);
CREATE INDEX lineage_children IF NOT EXISTS FOR (n:Run) ON (n.parent, n.time);
CREATE INDEX lineage_running IF NOT EXISTS FOR (n:Run) ON (n.running_in, n.time);
CREATE INDEX lineage_history_of_pair IF NOT EXISTS FOR ()-[r:STATES]-() ON (r.pair, r.time);
CREATE INDEX lineage_siblings IF NOT EXISTS FOR ()-[r:STATES]-() ON (r.siblings, r.time);
CREATE INDEX lineage_column_siblings IF NOT EXISTS FOR ()-[r:STATES]-() ON (r.column_siblings, r.time);
CREATE INDEX lineage_set_aside IF NOT EXISTS FOR (n:SetAsideEvent) ON (n.id);
CREATE INDEX lineage_settled IF NOT EXISTS FOR (n:Statement) ON (n.settled_job, n.time);
CREATE INDEX lineage_statements_of_reader IF NOT EXISTS FOR (n:Statement) ON (n.reader, n.time);
CREATE INDEX lineage_terms IF NOT EXISTS FOR (n:Term) ON (n.listing, n.sort_name);
CREATE INDEX lineage_versions IF NOT EXISTS FOR (n:Version) ON (n.dataset, n.time);
CREATE INDEX lineage_drops IF NOT EXISTS FOR (n:Version) ON (n.drop_of, n.time);
// Format 9 had these.
DROP INDEX lineage_pending IF EXISTS;
DROP INDEX lineage_pending_of_run IF EXISTS;
DROP INDEX lineage_pending_wide IF EXISTS;
