"""A real server with several workers."""

import gzip
import json
import random
import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from openlineage.client import OpenLineageClient, event_v2, facet_v2
from openlineage.client.transport.http import HttpConfig, HttpTransport

from lineage_backend.core.times import MINUTE, format_time, now
from tests.support.agreement import assert_agrees
from tests.support.builders import NAMESPACE, derived, drop, flow, instant, run
from tests.support.histories import history, redelivered
from tests.support.programs import http, serving, shared

pytestmark = pytest.mark.extended


def post_all(server, events):
    def post(event):
        return http.post(f"{server.url}/api/v1/lineage", json=event).status_code

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(post, events)) == {200}


@pytest.mark.parametrize("seed", range(100, 115))
def test_concurrent_clients_and_workers_give_the_models_graph(server, graph, seed):
    rng = random.Random(seed)
    events = history(rng, lifecycle=seed % 3 > 0)
    post_all(server, redelivered(events, rng))
    assert_agrees(graph, events, rng)


def test_one_run_sent_from_all_sides_loses_nothing_and_shares_transactions(server, graph, database):
    def transactions():
        return database.run("MATCH (store:LineageStore) RETURN store.writes")[0][0]

    load, before = run("load", writes=["out"]), transactions()
    post_all(server, [load.running(at=n, reads=[f"t{n}"]) for n in range(200)])
    assert graph.upstream("out") == {f"t{n}" for n in range(200)}
    assert transactions() - before < 200


def test_queries_are_answered_while_edges_come_and_go(server, graph):
    def rewired(n):
        return run("load", writes=[derived("c", id=[f"t{n}.id"])]).completed(at=n)

    graph.send(rewired(0))
    url = f"{server.url}/api/v1/graph/lineage?find=c&depth=0"
    with ThreadPoolExecutor(1) as pool:
        writing, statuses = pool.submit(post_all, server, map(rewired, range(200))), set()
        while not writing.done():
            statuses |= {http.get(url).status_code, http.get(f"{url}&column=id").status_code}
    writing.result()
    assert statuses == {200}
    assert graph.upstream("c") == {"t199"}


def test_a_chunked_gzip_body_is_read(server, graph):
    body = gzip.compress(json.dumps(flow("a", "b")).encode())
    chunks = (body[start : start + 20] for start in range(0, len(body), 20))
    reply = http.post(f"{server.url}/api/v1/lineage", chunks, headers={"Content-Encoding": "gzip"})
    assert reply.request.headers["Transfer-Encoding"] == "chunked"
    assert graph.upstream("b") == {"a"}


def test_a_long_name_can_be_asked_for(server, graph):
    graph.send(flow("a", name := "long" * 3000))
    reply = http.get(f"{server.url}/api/v1/graph/lineage", params={"find": name})
    assert len(reply.json()["edges"]) == 1


def test_the_stock_client_sends_every_kind_of_event_with_gzip(server, graph, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    config = HttpConfig.from_dict({"url": server.url, "compression": "gzip"})
    client = OpenLineageClient(transport=HttpTransport(config))
    columns = facet_v2.column_lineage_dataset
    lineage = columns.ColumnLineageDatasetFacet(
        {"total": columns.Fields([columns.InputField(NAMESPACE, "a", "net")])}
    )
    load = {"run": event_v2.Run(str(uuid.uuid4())), "job": event_v2.Job("jobs", "load")}
    for event in (
        event_v2.RunEvent(
            eventType=event_v2.RunState.START,
            eventTime=instant(1),
            inputs=[event_v2.InputDataset(NAMESPACE, "b")],
            **load,
        ),
        event_v2.RunEvent(
            eventType=event_v2.RunState.COMPLETE,
            eventTime=instant(2),
            outputs=[event_v2.OutputDataset(NAMESPACE, "c", facets={"columnLineage": lineage})],
            **load,
        ),
        event_v2.JobEvent(
            eventTime=instant(3),
            job=event_v2.Job("jobs", "view"),
            inputs=[event_v2.InputDataset(NAMESPACE, "c")],
            outputs=[event_v2.OutputDataset(NAMESPACE, "d")],
        ),
        event_v2.DatasetEvent(eventTime=instant(4), dataset=event_v2.StaticDataset(NAMESPACE, "e")),
    ):
        client.emit(event)
    assert graph.upstream("d", depth=0) == {"a", "b", "c"}
    assert graph.upstream("c", column="total") == {"a.net"}
    assert graph.edges("e") == {}


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        "airflow_bigquery",
        "food_delivery",
        "marquez_accepted",
        "spark_column_lineage",
        "spark_hive_tables",
        "rentgen_airflow",
        "rentgen_dbt",
        "rentgen_flink",
        "random",
    ],
)
def test_the_shared_check_agrees(server, name):
    events = (
        ["--random", "20", "--lifecycle", "--as-of"]
        if name == "random"
        else [shared(f"events/{name}.ndjson")]
    )
    check = [sys.executable, "-B", shared("tools/check.py"), server.url, *events]
    done = subprocess.run(check, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_settings_for_deleted_datasets_and_silent_runs_reach_the_workers(address, graph):
    recently = {"eventTime": format_time(now() - 10 * MINUTE)}
    graph.send(
        flow("a", "tmp", at=-(10**8)),
        drop("tmp", at=0) | recently,
        run("stream").running(at=0) | recently,
    )
    settings = ("--keep-deleted-days", 1, "--silent-after-minutes", 5)
    with serving(address, "--workers", 1, *settings) as server:
        nodes = http.get(f"{server.url}/api/v1/graph/lineage?find=a").json()["nodes"]
        silent = http.get(f"{server.url}/api/v1/jobs/runs?silent=true").json()["runs"]
    assert [(node["name"], node["deleted"]) for node in nodes] == [("a", False), ("tmp", True)]
    assert len(silent) == 1
