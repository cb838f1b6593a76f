"""All that is derived, as Neo4j holds it."""

from tests.support.graph import catch_up


def stored_graph(waits):
    """It leaves out packed summaries, whose sets have no fixed order, and when each event came."""
    catch_up(waits)
    nodes = waits.database.run(
        "MATCH (n) WHERE NOT n:LineageStore|LineageLease "
        "RETURN labels(n), n {.*, summary: null, since: null}"
    )
    links = waits.database.run("MATCH (a)-[r]->(b) RETURN [a.id, type(r), b.id], properties(r)")
    return sorted(str((sorted(kind), sorted(values.items()))) for kind, values in nodes + links)
