"""Events captured from the runs of `test_live.py`, with their folder renamed to /shop."""

import json
import random
from pathlib import Path

import pytest
from xopen import xopen

from lineage_backend.core.times import format_time, parse_time
from tests.producers.expected import (
    DBT_FINDINGS,
    SPARK_FINDINGS,
    assert_airflow_graph,
    assert_dbt_graph,
    assert_each_nights_first_finding,
    assert_one_outage,
    assert_one_partitioned_table,
    assert_spark_graph,
)
from tests.support.agreement import assert_agrees
from tests.support.histories import redelivered


def captured(name):
    [file] = Path(__file__).with_name("events").glob(f"{name}.ndjson*")
    with xopen(file) as lines:
        return list(map(json.loads, lines))


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize(
    ("producer", "assert_graph"), [("spark", assert_spark_graph), ("airflow", assert_airflow_graph)]
)
def test_the_graph_is_what_a_person_would_draw(graph, producer, assert_graph, shuffled):
    events, rng = captured(producer), random.Random(0)
    assert graph.send(*(redelivered(events, rng) if shuffled else events)) == []
    assert_graph(graph, "/shop")
    # The model knows no producer's habits, such as Airflow's of cutting a path's first `/`.
    whole = json.loads(json.dumps(events).replace('"name": "shop/', '"name": "/shop/'))
    assert_agrees(graph, whole, rng)


def test_sparks_partitions_and_globs_are_one_table(graph):
    assert graph.send(*redelivered(captured("spark_partitions"), random.Random(0))) == []
    assert_one_partitioned_table(graph, "/shop")


def test_dbts_modes_are_one_history_and_an_exposure_goes_with_the_next_success(graph, amundsen):
    events = captured("dbt")
    assert graph.send(*redelivered(events, random.Random(0))) == []
    assert_dbt_graph(graph)
    last = [e for e in events if e["job"]["name"].endswith("revenue.build.run")][-1]
    del last["outputs"][0]["facets"]["dbt_exposures"]
    graph.send(last | {"eventTime": format_time(parse_time(last["eventTime"]) + 1)})
    assert amundsen.found("weekly", "dashboard") == []


@pytest.mark.extended
@pytest.mark.parametrize(
    ("producer", "root", "expected"),
    [("dbt", "revenue", DBT_FINDINGS), ("spark", "lake/totals", SPARK_FINDINGS)],
)
def test_each_broken_night_has_its_one_cause_and_the_others_none(graph, producer, root, expected):
    assert_each_nights_first_finding(graph, captured(f"{producer}_nights"), root, expected)


def test_a_failing_spark_job_under_an_airflow_task_is_one_cause(graph):
    graph.send_batch(redelivered(captured("airflow_failing"), random.Random(0)))
    assert_one_outage(graph)
