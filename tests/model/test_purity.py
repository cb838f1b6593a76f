"""The graph is a pure function of the set of events."""

import random

import pytest

from lineage_backend.search import indexing
from tests.support.agreement import assert_agrees
from tests.support.histories import history, redelivered

pytestmark = pytest.mark.extended


def stored_graph(database):
    """All that is in Neo4j, but for packed summaries, whose sets have no fixed order."""
    indexing.catch_up(database)
    nodes = database.run(
        "MATCH (n) WHERE NOT n:LineageStore RETURN labels(n), n {.*, summary: null}"
    )
    links = database.run("MATCH (a)-[r]->(b) RETURN [a.id, type(r), b.id], properties(r)")
    return sorted(str((sorted(kind), sorted(values.items()))) for kind, values in nodes + links)


@pytest.mark.parametrize("lifecycle", [False, True])
@pytest.mark.parametrize("seed", range(40))
def test_order_duplicates_and_batching_change_nothing_in_the_store(
    graph, database, empty_store, seed, lifecycle
):
    rng = random.Random(seed)
    events = history(rng, lifecycle)
    graph.send_batch(events)
    at_once = stored_graph(database)

    empty_store()
    waiting = redelivered(events, rng)
    while waiting:
        size = rng.choice([1, 1, 1, 4])
        graph.send_batch(waiting[:size])
        waiting = waiting[size:]
        if len(waiting) % 8 == 0:
            # An entry that is written now must be marked again by each later change.
            indexing.catch_up(database)

    assert stored_graph(database) == at_once
    assert_agrees(graph, events, rng)
