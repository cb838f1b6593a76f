"""Neo4j: runs the files in cypher/, and turns records into values."""
