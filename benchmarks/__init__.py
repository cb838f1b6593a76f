"""`python -m benchmarks`: the service against bare Neo4j (docs/internals/performance.md)."""
