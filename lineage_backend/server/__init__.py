"""The processes behind `serve` and `neo4j`."""
