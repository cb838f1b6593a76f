# docs/guides/running.md says how to use this file.
services:
  neo4j:
    image: neo4j:5.26-community
    restart: unless-stopped
    environment:
      NEO4J_AUTH: neo4j/${LINEAGE_NEO4J_PASSWORD:?set it to 8 or more characters}
      NEO4J_server_memory_heap_max__size: 2g
      NEO4J_server_memory_pagecache_size: 512m
      NEO4J_dbms_usage__report_enabled: "false"
    volumes:
      - neo4j:/data
    healthcheck:
      test: ["CMD", "wget", "-q", "--spider", "http://localhost:7474"]
      interval: 5s
      start_period: 2m
    stop_grace_period: 70s

  lineage:
    build: .
    restart: unless-stopped
    depends_on:
      neo4j:
        condition: service_healthy
    environment:
      LINEAGE_NEO4J_URI: bolt://neo4j:7687
      LINEAGE_NEO4J_PASSWORD: ${LINEAGE_NEO4J_PASSWORD}
      LINEAGE_ADMIN_KEYS: ${LINEAGE_ADMIN_KEYS:?set it to 16 or more characters}
      LINEAGE_WRITE_KEYS: ${LINEAGE_WRITE_KEYS:-}
      LINEAGE_READ_KEYS: ${LINEAGE_READ_KEYS:-}
    ports:
      - "127.0.0.1:5002:5002"
    stop_grace_period: 70s

volumes:
  neo4j:
