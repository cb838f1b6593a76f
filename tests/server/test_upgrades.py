"""A store that a release has written opens whole. Each release runs from git's history."""

import io
import json
import subprocess
import sys
import tarfile

import pytest

from lineage_backend.model.statements import statement_of
from lineage_backend.sql.plan import PARSED, PLANS
from lineage_backend.store.connection import packing
from lineage_backend.store.connection.database import Address, Database
from lineage_backend.store.events.event_log import event_order
from tests.support.amundsen import Amundsen
from tests.support.builders import flow, run
from tests.support.catalog import Catalog
from tests.support.graph import GraphClient
from tests.support.programs import PROJECT, Daemon, client_of, free_port

pytestmark = [pytest.mark.slow, pytest.mark.also_in_ci]
RELEASES = {"format 6": "b2a7514", "format 9": "3ef7ed7"}
SECRET = "hunter2Secret"


def released(commit, folder):
    """Return the environment in which Python finds that release first."""
    archive = subprocess.run(["git", "-C", PROJECT, "archive", commit], capture_output=True)
    if archive.returncode:
        pytest.skip(f"needs the commit {commit}, which this copy of the project lacks")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return {"PYTHONPATH": f"{folder}:{folder / 'integrations' / 'client'}"}


def events():
    for name in ("airflow", "dbt", "spark", "spark_partitions"):
        lines = (PROJECT / "tests" / "producers" / "events" / f"{name}.ndjson").read_text()
        yield from map(json.loads, lines.splitlines())
    tags = {"tags": {"tags": [{"key": "api_key", "value": SECRET}]}}
    yield run("load", ["s.new"], ["s.b"], facets=tags).completed(at=1)
    yield run("load", ["s.old"], ["s.b"]).completed(at=2) | {"eventTime": "2099-01-01T00:00:00Z"}
    yield run("export", ["s.read"]).failed(at=3)
    yield flow("s.x", "s.y")


def every_key(client):
    catalog = Catalog(client)
    for namespace in (each["name"] for each in catalog.get("namespaces")["namespaces"]):
        for each in catalog.get("namespaces", namespace, "datasets", limit=1000)["datasets"]:
            asked = {"namespace": namespace, "name": each["name"]}
            yield client.get("/api/v1/graph/dataset", query_string=asked).json["key"]


def read_with_todays_code(database):
    """The old graph goes on answering, and taking events, while the new one is built."""

    def stored(label, shape):
        rows = database.run(f"MATCH (n:{label}) WHERE n.summary IS NOT NULL RETURN n.summary")
        assert rows, label
        return [shape.unpack(packed) for (packed,) in rows]

    for each in stored("Statement", packing.RUN):
        assert statement_of(each, event_order(database)).stamp
        assert all(PARSED.decode(query.parsed) for query in each.summary.queries)
    for each in stored("Pair", packing.PAIR):
        assert all(PLANS.decode(query.plan) for query in each.query_times() if query.plan)
    others = packing.DATASET, packing.JOB, packing.SQL_PAIR, packing.SQL_TABLE
    for label, shape in zip(("Dataset", "Job", "SqlPair", "SqlTable"), others, strict=True):
        stored(label, shape)


@pytest.mark.parametrize("commit", RELEASES.values(), ids=RELEASES)
def test_every_event_and_every_edit_of_a_release_opens(tmp_path, commit):
    serve = ("serve", "--data-dir", tmp_path / "data", "--port", 0, "--workers", 1)
    serve += ("--bolt-port", bolt := free_port())
    old_program = [sys.executable, "-P", "-m", "lineage_backend"]
    with Daemon(*serve, env=released(commit, tmp_path / "old"), program=old_program) as old:
        client = client_of(old.url)
        assert client.post("/api/v1/lineage/batch", json=list(events())).status_code in (200, 204)
        assert "verdict" not in client.get("/api/v1/graph/impact?find=s.x").json
        keys, exported = list(every_key(client)), GraphClient(client).exported()
        for number, key in enumerate(keys):
            Amundsen(client).describe(f"/table/{key}", f"Note {number}.")
        if commit != RELEASES["format 6"]:
            password = (tmp_path / "data" / "neo4j-password").read_text()
            with Database(Address(f"bolt://127.0.0.1:{bolt}", password=password)) as database:
                read_with_todays_code(database)
    with Daemon(*serve) as new:
        graph, amundsen = GraphClient(client := client_of(new.url)), Amundsen(client)
        assert (graph.exported(), len(keys) > 20) == (exported, True)
        for number, key in enumerate(keys):
            assert f"Note {number}." in amundsen.get(f"/table/{key}")["description"], key
        assert graph.upstream("s.b") == {"s.new"}
        [aside] = client.get("/api/v1/set-aside").json["events"]
        assert "ahead of the server's clock" in aside["reason"]
        assert [graph.answer("impact", n)["verdict"] for n in ("s.read", "s.y")] == ["yes", "no"]
        assert SECRET not in str([Catalog(client).get("tags"), Catalog(client).job("load")])


def test_events_that_format_9_had_yet_to_apply_are_applied(tmp_path):
    serve = ("serve", "--data-dir", tmp_path / "data", "--port", 0, "--workers", 1)
    serve += ("--bolt-port", bolt := free_port())
    old_program = [sys.executable, "-P", "-m", "lineage_backend"]
    old_code = released(RELEASES["format 9"], tmp_path / "old")
    with Daemon(*serve, env=old_code, program=old_program) as old:
        password = (tmp_path / "data" / "neo4j-password").read_text()
        with Database(Address(f"bolt://127.0.0.1:{bolt}", password=password)) as database:
            database.run(
                "MERGE (lease:LineageLease {id: 'projector'}) "
                "SET lease.holder = 'another', lease.until = timestamp() + 20000"
            )
            GraphClient(client_of(old.url)).send_batch([flow("a", "b"), flow("b", "c")])
            assert database.run("MATCH (event:PendingEvent) RETURN count(event)") == [[2]]
    with Daemon(*serve) as new:
        assert GraphClient(client_of(new.url)).downstream("a", depth=2) == {"b", "c"}
