// Returns how many events are stored. Neo4j keeps that count, so this reads none of them.
MATCH (event:Event)
RETURN count(event)
