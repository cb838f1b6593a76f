// Format 9: lineage from SQL, and alerts.
CREATE CONSTRAINT lineage_sql_table IF NOT EXISTS FOR (n:SqlTable) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT lineage_sql_pair IF NOT EXISTS FOR (n:SqlPair) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT lineage_alerts IF NOT EXISTS FOR (n:LineageAlerts) REQUIRE n.id IS UNIQUE;
