// Format 3: what databuilder loaded, what people wrote, and the documents that search reads.
CREATE CONSTRAINT lineage_loaded IF NOT EXISTS FOR (n:Loaded) REQUIRE n.`@id` IS UNIQUE;
CREATE CONSTRAINT lineage_edit IF NOT EXISTS FOR (n:Edit) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT lineage_entry IF NOT EXISTS FOR (n:Entry) REQUIRE n.id IS UNIQUE;
CREATE INDEX lineage_loaded_parts IF NOT EXISTS FOR (n:Loaded) ON (n.`@resource`);
CREATE INDEX lineage_loaded_tags IF NOT EXISTS FOR (n:Loaded) ON (n.`@label`, n.published_tag);
CREATE INDEX lineage_link_tags IF NOT EXISTS FOR ()-[r:LINK]-() ON (r.`@type`, r.published_tag);
CREATE INDEX lineage_reverse_link_tags IF NOT EXISTS
  FOR ()-[r:LINK]-() ON (r.`@reverse`, r.published_tag);
CREATE INDEX lineage_edits_of_resource IF NOT EXISTS FOR (n:Edit) ON (n.resource);
CREATE INDEX lineage_edits_of_user IF NOT EXISTS FOR (n:Edit) ON (n.user);
CREATE INDEX lineage_stale_entries IF NOT EXISTS FOR (n:Entry) ON (n.stale);
CREATE INDEX lineage_entries IF NOT EXISTS FOR (n:Entry) ON (n.listing);
CREATE FULLTEXT INDEX lineage_search IF NOT EXISTS
  FOR (n:Entry) ON EACH [n.name_words, n.place_words, n.other_words]
  OPTIONS {indexConfig: {`fulltext.analyzer`: 'whitespace'}};
