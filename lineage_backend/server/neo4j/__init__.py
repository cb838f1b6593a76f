"""The managed Neo4j, which the service downloads and runs for itself."""
