// Format 6 has the indexes of format 5. Dataset events have links of their own.
CREATE CONSTRAINT lineage_store IF NOT EXISTS FOR (n:LineageStore) REQUIRE n.id IS UNIQUE;
