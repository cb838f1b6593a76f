"""`python -m benchmarks`: the service against bare Neo4j. docs/performance.md has the method."""
