"""The graph is a pure function of the set of events."""

import random

import pytest

from tests.support.agreement import assert_agrees
from tests.support.graph import catch_up
from tests.support.histories import history, redelivered
from tests.support.stored import stored_graph

pytestmark = pytest.mark.extended


@pytest.mark.parametrize("lifecycle", [False, True])
@pytest.mark.parametrize(
    "seed", [*range(8), *(pytest.param(n, marks=pytest.mark.slow) for n in range(8, 40))]
)
def test_order_duplicates_and_batching_change_nothing_in_the_store(
    graph, waits, empty_store, seed, lifecycle
):
    rng = random.Random(seed)
    events = history(rng, lifecycle)
    graph.send_batch(events)
    at_once = stored_graph(waits)

    empty_store()
    waiting = redelivered(events, rng)
    while waiting:
        size = rng.choice([1, 1, 1, 4])
        graph.send_batch(waiting[:size])
        waiting = waiting[size:]
        if len(waiting) % 8 == 0:
            # An entry that is written now must be marked again by each later change.
            catch_up(waits)

    assert stored_graph(waits) == at_once
    assert_agrees(graph, events, rng)
