// Format 5: targets to forward to, and the order in which events arrived. No password is derived.
CREATE CONSTRAINT lineage_target IF NOT EXISTS FOR (n:Target) REQUIRE n.name IS UNIQUE;
CREATE INDEX lineage_arrivals IF NOT EXISTS FOR (n:Event) ON (n.arrival);
