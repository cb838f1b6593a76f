"""Pruning changes no current lineage, now or after a replay."""

import json
import random

import pytest

from lineage_backend.core.times import parse_time
from lineage_backend.maintenance.prune import prune
from lineage_backend.projection import replay
from lineage_backend.store.events import deliveries
from tests.support.agreement import assert_agrees
from tests.support.builders import STREAMING, checking, drop, flow, instant, run, table
from tests.support.graph import catch_up, finish_replay
from tests.support.histories import again, history
from tests.support.model import Graph

DAY = 86_400


def pruned(graph, before):
    reply = graph.client.post("/api/v1/prune", query_string={"before": instant(before)})
    last = json.loads(reply.text.splitlines()[-1])
    assert last["done"]
    return last["events"]


def current(graph, catalog):
    answers = []
    for namespace in catalog.get("namespaces")["namespaces"]:
        for dataset in catalog.get("namespaces", namespace["name"], "datasets")["datasets"]:
            answers += [
                dataset | {"createdAt": None},
                catalog.get("graph", "dataset", key=dataset["key"]),
            ]
            answers += [
                graph.ask(key=dataset["key"], column=column, include_deleted=True).json
                for column in (None, *answers[-1]["columns"])
            ]
    return answers


@pytest.mark.parametrize("seed", range(6))
def test_nights_that_repeat_go_and_the_graph_stays(graph, catalog, database, seed):
    rng = random.Random(seed)
    nights = [history(rng, lifecycle=True) for _ in range(2)]
    events = [e for day in range(6) for e in again(rng.choice(nights), day)]
    graph.send_batch(events)
    before, stored = current(graph, catalog), len(graph.exported())
    gone = pruned(graph, rng.choice([4, 7]) * DAY)
    assert len(graph.exported()) == stored - gone < stored
    assert current(graph, catalog) == before
    finish_replay(database)
    assert current(graph, catalog) == before

    later = again(history(rng, lifecycle=True), 8)
    graph.send_batch(later)
    assert_agrees(graph, events + later, rng)
    kept, whole = Graph([json.loads(line) for line in graph.exported()]), Graph(events + later)
    assert (kept.jobs, kept.deleted) == (whole.jobs, whole.deleted)


def test_the_last_word_on_anything_stays_and_the_counts_follow(graph, catalog):
    described = table("b", documentation={"description": "Said once"})
    graph.send(run("a>b", ["a"], [described]).completed(at=0))
    graph.send_batch(flow("a", "b", at=n) for n in range(1, 10))
    assert pruned(graph, before=8) == 6
    assert catalog.dataset("b")["description"] == "Said once"
    assert catalog.get("namespaces", "jobs", "jobs", "a>b", "runs")["totalCount"] == 4
    versions = catalog.get("namespaces", described["namespace"], "datasets", "b", "versions")
    assert versions["totalCount"] == len(versions["versions"]) == 4


def test_the_last_result_of_each_check_stays(graph, database):
    def result(at, name, success):
        found = {"assertion": name, "success": success, "actual": str(at)}
        return checking("test", "a", found).completed(at)

    graph.send(result(1, "mended", False), result(2, "mended", True), result(3, "fine", True))
    graph.send(result(4, "first", False), result(5, "second", False), result(6, "second", False))
    assert pruned(graph, before=9) == 1
    finish_replay(database)
    checks = graph.answer("checks", "a")["checks"]
    assert [each["name"] for each in checks if each["state"] == "failing"] == ["first", "second"]


def test_the_drop_that_retired_an_edge_stays(graph, database):
    graph.send(flow("old", "t", at=0), drop("t", at=1), flow("new", "t", at=2), drop("t", at=3))
    assert pruned(graph, before=9) == 0
    finish_replay(database)
    assert graph.upstream("t") == {"new"}


def test_a_stream_that_still_runs_loses_its_old_heartbeats(graph, catalog, database):
    stream = run("stream", ["a"], ["b"], facets=STREAMING)
    graph.send_batch(stream.running(at=n, reads=["once" if n == 100 else "a"]) for n in range(500))
    before = catalog.run(stream)
    assert pruned(graph, before=450) == 446
    finish_replay(database)
    assert (catalog.run(stream), graph.upstream("b")) == (before, {"a", "once"})


def test_an_event_that_a_target_still_waits_for_stays(graph, database):
    deliveries.add_target(database, "marquez")
    graph.send_batch(flow("a", "b", at=n) for n in range(5))
    assert pruned(graph, before=9) == 0
    deliveries.settle(database, "marquez", 3, 0, None)
    assert pruned(graph, before=9) == 2


def test_a_run_that_a_late_event_joins_meanwhile_stays(graph, waits):
    slow = run("load", ["a"], ["b"])
    like = run("load", ["a"], ["b"])
    graph.send(
        slow.started(at=0), slow.completed(at=500), like.started(at=501), like.completed(at=502)
    )
    graph.send_batch(flow("x", f"t{n}", at=n) for n in range(1, 300))
    catch_up(waits)
    steps = prune(waits, parse_time(instant(600)), dry_run=False)
    next(steps)
    graph.send(slow.failed(at=700, reads=["late"]))
    assert [step.events for step in steps] == [0]
    assert graph.upstream("b") == {"a", "late"}


def test_it_waits_for_a_replay(graph, database):
    replay.start(database)
    reply = graph.client.post("/api/v1/prune", query_string={"before": instant(1)})
    finish_replay(database)
    assert reply.status_code == 409
