"""The command line, with a Neo4j that keeps its plans.

Each test empties the store, so Neo4j would plan every statement anew every ten seconds.
"""

from lineage_backend.cli.main import main
from lineage_backend.server.neo4j import launch

if __name__ == "__main__":
    usual = launch.neo4j_settings
    launch.neo4j_settings = lambda *given: usual(*given) | {"dbms.cypher.min_replan_interval": "1h"}
    main()
