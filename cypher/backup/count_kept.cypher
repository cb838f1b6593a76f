// Returns how many events, loaded nodes and edits there are. Neo4j keeps those counts.
RETURN COUNT { (:Event) } + COUNT { (:Loaded) } + COUNT { (:Edit) }
