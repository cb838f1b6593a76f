"""Keys, limits, metrics, logs and a graceful stop, on a real server."""

import gzip
import json
import resource
import socket
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
from openlineage.client import OpenLineageClient, event_v2
from openlineage.client.transport.http import HttpConfig, HttpTransport

from tests.support.builders import NAMESPACE, derived, flow, instant, run, table
from tests.support.graph import metrics_in
from tests.support.programs import command, http, is_alive, serving, wait_until
from tests.support.stalling import await_blocked, stalled, unstorable

pytestmark = pytest.mark.extended

KEYS = {role: f"{role}-key-0123456789abcdef" for role in ("read", "write", "admin")}
WITH_KEYS = {f"LINEAGE_{role.upper()}_KEYS": key for role, key in KEYS.items()}


def post(server, event, **details):
    # A connection of its own, so that any worker may take it.
    headers = {"Connection": "close"} | details.pop("headers", {})
    return http.post(f"{server.url}/api/v1/lineage", json=event, headers=headers, **details)


def stock_client(server, **settings):
    config = HttpConfig.from_dict({"url": server.url, **settings})
    return OpenLineageClient(transport=HttpTransport(config))


def stock_event(name):
    return event_v2.DatasetEvent(
        eventTime=instant(1), dataset=event_v2.StaticDataset(NAMESPACE, name)
    )


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.mark.parametrize(
    ("env", "cause"), [({}, "--allow-anonymous"), ({"LINEAGE_ADMIN_KEYS": "short"}, "16 or more")]
)
def test_listening_beyond_loopback_needs_good_keys_or_a_flag(env, cause, tmp_path):
    done = command("serve", "--host", "0.0.0.0", "--data-dir", tmp_path, env=env)
    assert (done.returncode, cause in done.stderr) == (2, True)


def test_stock_clients_and_commands_pass_keys_and_the_json_log_holds_no_secret(address, graph):
    with serving(address, "--workers", 1, env=WITH_KEYS) as server:
        client = stock_client(server, auth={"type": "api_key", "apiKey": KEYS["write"]})
        client.emit(stock_event("a"))
        leaky = run("postgres://ada:hunter2@db/job", [table("a", schema=3)]).completed(at=1)
        headers = {"Authorization": f"Bearer {KEYS['write']}", "X-Request-Id": "night-7"}
        assert post(server, leaky, headers=headers).headers["X-Request-Id"] == "night-7"
        http.get(f"{server.url}/table/db://ada:hunter2@c.s/t?key={KEYS['read']}", headers=headers)

        def export(key):
            return command("export", "--url", server.url, env={"LINEAGE_API_KEY": key})

        assert "hunter2" in export(KEYS["admin"]).stdout
        assert "admin role" in export(KEYS["write"]).stderr
        assert "LINEAGE_API_KEY" in export("").stderr
        log = server.log
    assert [secret for secret in ("hunter2", *KEYS.values()) if secret in log] == []
    entries = [json.loads(line) for line in log.splitlines() if server.url not in line]
    warning, request = (
        entry
        for entry in entries
        if entry.get("request_id") == "night-7" and "table" not in entry["message"]
    )
    assert (warning["level"], request["status"], request["method"]) == ("WARNING", 200, "POST")


def test_metrics_add_up_across_workers_and_outlast_them(server):
    events = [flow("a", f"t{n}") for n in range(60)] + [{}] * 5
    with ThreadPoolExecutor(12) as pool:
        list(pool.map(lambda event: post(server, event), events))
    workers = server.workers()
    for worker in workers:
        worker.kill()
    wait_until(lambda: not any(map(is_alive, workers)))
    found = metrics_in(http.get(f"{server.url}/metrics").text)
    assert found["lineage_events_total", "accepted"] == found["lineage_stored_events",] == 60
    assert found["lineage_events_total", "rejected"] == 5
    assert found["lineage_requests_total", "/api/v1/lineage", "200", "POST"] == 60
    assert found["lineage_request_seconds_count", "/api/v1/lineage"] == 65


def test_overload_says_come_back_and_a_stop_finishes_what_was_accepted(address, database, graph):
    with (
        serving(address, "--workers", 1, "--max-requests", 1) as server,
        ThreadPoolExecutor() as pool,
    ):
        with unstorable(address, event := flow("a", "b")):
            first = pool.submit(post, server, event)
            await_blocked(database)
            refused = post(server, flow("a", "refused"))
            assert (refused.status_code, refused.headers["Retry-After"]) == (503, "2")
            assert http.get(f"{server.url}/livez").ok
            assert http.get(f"{server.url}/readyz").ok
            retried = pool.submit(stock_client(server).emit, stock_event("retried"))
            wait_until(lambda: server.log.count('"status": 503') == 2)
        assert first.result().ok
        retried.result()

        def is_closed():
            try:
                return not http.get(
                    f"{server.url}/livez", headers={"Connection": "close"}, timeout=1
                )
            except requests.RequestException:
                return True

        with unstorable(address, event := flow("b", "c")):
            last = pool.submit(post, server, event)
            await_blocked(database)
            server.process.terminate()
            wait_until(is_closed)
        assert (last.result().status_code, server.process.wait(60)) == (200, 0)
    assert graph.upstream("c", depth=0) == {"a", "b"}
    assert graph.edges("retried") == {}


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_under_a_cap_on_memory_each_limit_refuses_and_a_ten_megabyte_event_passes(address, graph):
    names = [f"t{n}" for n in range(20_000)]
    shared = derived("c", [f"a.{name}" for name in names], **dict.fromkeys(names, ()))
    spaces = b" " * (1 << 20)
    bodies = [
        ("", "--max-body-mb", (spaces for _ in range(65))),
        ("", "--max-body-mb", spaces * 100),
        ("", "--max-unpacked-mb", gzip.compress(spaces * 10) * 1000),
        ("", "--max-nesting", b'{"a":' * 500 + b"1" + b"}" * 500),
        ("/batch", "--max-batch-events", b"[" + b"{}," * 10_000_000 + b"{}]"),
        ("", "--max-run-edges", json.dumps(run("wide", names, names).completed(at=1))),
        ("", "--max-run-edges", json.dumps(run("filtered", writes=[shared]).completed(at=1))),
    ]
    plan = [{"class": "Project", "name": f"column_{n}", "children": [n]} for n in range(160_000)]
    with serving(address, "--workers", 1, "--max-unpacked-mb", 32) as server:
        assert post(server, flow("a", "b")).ok
        [worker] = server.workers()
        cap = worker.memory_info().data + (300 << 20)
        worker.rlimit(resource.RLIMIT_DATA, (cap, cap))
        for route, option, body in bodies:
            reply = http.post(f"{server.url}/api/v1/lineage{route}", body)
            assert (reply.status_code, option in reply.text) == (413, True), reply.text
        large = run("spark", ["b"], ["c"], about={"plan": {"nodes": plan}}).completed(at=2)
        assert len(json.dumps(large)) > 10_000_000
        assert post(server, large).ok
        assert server.workers() == [worker]
    assert len(graph.exported()) == 2


def test_a_crowd_of_waiting_readers_leaves_room_for_events_and_goes_when_it_hangs_up(
    address, graph
):
    def is_served():
        return http.get(f"{server.url}/openapi.json").ok

    with serving(address, "--workers", 1, "--max-requests", 20) as server, stalled(address):
        assert post(server, flow("a", "b")).ok
        crowd = [socket.create_connection(("127.0.0.1", server.port)) for _ in range(60)]
        for reader in crowd:
            reader.sendall(b"GET /api/v1/graph/why?find=b HTTP/1.1\r\nHost: localhost\r\n\r\n")
        wait_until(lambda: not is_served())
        assert post(server, flow("b", "c")).ok
        assert http.get(f"{server.url}/livez").ok
        for reader in crowd:
            reader.close()
        wait_until(lambda: server.log.count("has hung up") == 20, seconds=30)
        assert is_served()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_a_reply_and_a_prune_may_be_larger_than_the_memory_of_a_worker(address, graph):
    plan = {"plan": {"text": "0123456789" * 400_000}}
    with serving(address, "--workers", 1) as server:
        for n in range(40):
            assert post(server, run("spark", about=plan).completed(at=n)).ok
        [worker] = server.workers()
        cap = worker.memory_info().data + (130 << 20)
        worker.rlimit(resource.RLIMIT_DATA, (cap, cap))
        runs = http.get(f"{server.url}/api/v1/namespaces/jobs/jobs/spark/runs").json()["runs"]
        assert [each["facets"] for each in runs] == [plan] * 40
        assert len(http.get(f"{server.url}/api/v1/events/lineage").json()["events"]) == 40
        pruned = command("prune", "--older-than", instant(99), "--url", server.url)
        assert pruned.stdout.startswith("Removed 39 of 40")
        assert server.workers() == [worker]
