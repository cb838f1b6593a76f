"""OpenLineage events in, table and column lineage out."""
