"""A dataset keeps the times of its last versions, whatever is sent, taken back or pruned."""

import random

import pytest

from tests.maintenance.test_prune import pruned
from tests.support.builders import STREAMING, run
from tests.support.graph import catch_up
from tests.support.histories import redelivered

KEPT_AND_TRUE = """
MATCH (dataset:Dataset {name: 'b'})
RETURN dataset.written, COLLECT {
  MATCH (version:Version {dataset: dataset.id}) RETURN version.time ORDER BY version.time
}[-10..]
"""


@pytest.mark.parametrize("seed", range(3))
def test_they_are_those_of_its_versions(graph, database, waits, seed):
    rng, stream = random.Random(seed), run("stream", ["a"], ["b"], facets=STREAMING)
    events = [stream.running(at=rng.randrange(30)) for _ in range(4)]
    for attempt in (run("load", ["a"], ["b"]) for _ in range(18)):
        events.append(attempt.completed(at=(ended := rng.randrange(20))))
        events += [attempt.failed(at=ended + 1)] if rng.random() < 0.3 else []
    for event in redelivered(events, rng):
        graph.send(event)
        catch_up(waits)
        [[kept, true]] = database.run(KEPT_AND_TRUE)
        assert (kept or []) == true
    assert (len(true), pruned(graph, 100) > 0) == (10, True)
    [[kept, true]] = database.run(KEPT_AND_TRUE)
    assert kept == true
