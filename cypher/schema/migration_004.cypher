// Format 4 has the indexes of format 3. Its summaries keep columns in layers.
CREATE CONSTRAINT lineage_store IF NOT EXISTS FOR (n:LineageStore) REQUIRE n.id IS UNIQUE;
