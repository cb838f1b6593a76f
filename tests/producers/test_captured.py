"""Events captured from the runs of `test_live.py`, with their folder renamed to /shop."""

import json
import random
from pathlib import Path

import pytest

from tests.producers.expected import assert_airflow_graph, assert_spark_graph
from tests.support.agreement import assert_agrees
from tests.support.histories import redelivered


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize(
    ("producer", "assert_graph"), [("spark", assert_spark_graph), ("airflow", assert_airflow_graph)]
)
def test_the_graph_is_what_a_person_would_draw(graph, producer, assert_graph, shuffled):
    lines = Path(__file__).with_name("events").joinpath(f"{producer}.ndjson").read_text()
    events, rng = [json.loads(line) for line in lines.splitlines()], random.Random(0)
    assert graph.send(*(redelivered(events, rng) if shuffled else events)) == []
    assert_graph(graph, "/shop")
    assert_agrees(graph, events, rng)
