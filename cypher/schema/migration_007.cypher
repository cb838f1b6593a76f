// Format 7: events that wait to be applied, leases, and work that is done in steps.
CREATE INDEX lineage_pending IF NOT EXISTS FOR (n:PendingEvent) ON (n.since);
CREATE INDEX lineage_pending_of_run IF NOT EXISTS FOR (n:PendingEvent) ON (n.run);
CREATE INDEX lineage_pending_wide IF NOT EXISTS FOR (n:PendingEvent) ON (n.wide);
CREATE INDEX lineage_set_aside IF NOT EXISTS FOR (n:SetAsideEvent) ON (n.id);
CREATE INDEX lineage_late_events IF NOT EXISTS FOR (n:Event) ON (n.late);
CREATE INDEX lineage_purged_events IF NOT EXISTS FOR (n:Event) ON (n.purged);
CREATE CONSTRAINT lineage_lease IF NOT EXISTS FOR (n:LineageLease) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT lineage_work IF NOT EXISTS FOR (n:LineageWork) REQUIRE n.id IS UNIQUE;
