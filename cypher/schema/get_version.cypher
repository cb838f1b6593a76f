// Returns Neo4j's version, such as '5.26.30'.
CALL dbms.components() YIELD name, versions
WHERE name = 'Neo4j Kernel'
RETURN versions[0]
