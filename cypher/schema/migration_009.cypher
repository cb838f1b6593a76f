// Format 9: lineage from SQL.
CREATE CONSTRAINT lineage_sql_table IF NOT EXISTS FOR (n:SqlTable) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT lineage_sql_pair IF NOT EXISTS FOR (n:SqlPair) REQUIRE n.id IS UNIQUE;
