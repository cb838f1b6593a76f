"""The `lineage-backend` command."""
