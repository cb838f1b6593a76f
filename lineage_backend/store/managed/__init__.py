"""The Neo4j that the service fetches and runs for itself."""
