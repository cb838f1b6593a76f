"""An event is acknowledged once it is durable, and a read waits until the graph shows it."""

import gzip
import json
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from msgspec.structs import replace

from lineage_backend.api import body
from lineage_backend.api.body_room import SMALL_BODY
from lineage_backend.core.limits import Limits
from lineage_backend.core.times import DAY, format_time, now
from lineage_backend.intake.arrivals import arrival_of
from lineage_backend.openlineage.parse import parse_value
from lineage_backend.projection import apply, wide_events
from lineage_backend.store.connection.database import Transaction
from lineage_backend.store.connection.generations import View, read_generations
from lineage_backend.store.events import backlog
from lineage_backend.store.events.appending import append
from tests.projection.test_wide_events import wide_run
from tests.support.builders import NAMESPACE, flow, run
from tests.support.graph import catch_up, finish_replay, metrics_in
from tests.support.histories import history
from tests.support.programs import command, listening, wait_until
from tests.support.stalling import await_blocked, stalled

LINEAGE = "/api/v1/lineage"


def test_events_are_acknowledged_while_nothing_can_be_applied(graph, address):
    with stalled(address):
        graph.send(flow("a", "b"))
        graph.send_batch(flow("b", f"t{n}") for n in range(300))
        assert len(graph.exported()) == 301
        shown = graph.client.get("/readyz").json["checks"]["backlog"]
        assert shown["events"] == 301
        assert metrics_in(graph.client.get("/metrics").text)["lineage_backlog_events",] == 301
    assert len(graph.downstream("a", depth=2)) == 301
    assert graph.client.get("/readyz").json["checks"]["backlog"]["events"] == 0


@pytest.mark.parametrize(
    "path",
    [
        f"/api/v1/graph/lineage?namespace={NAMESPACE}&name=a",
        "/api/v1/graph/impact?find=a",
        "/api/v1/graph/search?q=a",
        "/api/v1/namespaces",
    ],
)
def test_a_read_that_cannot_wait_any_longer_says_so(limited, graph, address, path):
    graph.send(flow("a", "b"))
    assert graph.client.get(path).status_code == 200
    hasty = limited(query_seconds=1).client
    with stalled(address):
        assert hasty.get(path).status_code == 200
        graph.send(flow("a", "c"))
        reply = hasty.get(path)
    assert (reply.status_code, "out of date" in reply.json["message"]) == (503, True)


def test_no_get_needs_the_write_lock(graph, catalog, amundsen, address, waits):
    graph.send(flow("s.a", "s.b"))
    catch_up(waits)
    with stalled(address):
        assert catalog.every_answer()
        assert amundsen.found("") == ["a", "b"]
        assert graph.client.get("/api/v1/doctor").json["write_path"]["backlog"]["events"] == 0


def test_a_full_backlog_refuses_events_until_it_has_room(limited, address):
    small = limited(backlog=2)
    with stalled(address):
        small.send(flow("a", "b"), flow("a", "c"))
        reply = small.client.post(LINEAGE, json=flow("a", "refused"))
    assert (reply.status_code, "--max-backlog" in reply.json["message"]) == (503, True)
    assert small.downstream("a") == {"b", "c"}
    small.send_batch(flow("a", f"t{n}") for n in range(101))
    assert len(small.downstream("a")) == 103


def test_a_run_is_measured_with_its_events_that_are_still_pending(limited, address):
    small, load = limited(run_edges=4), run("load")
    with ThreadPoolExecutor() as pool:
        with stalled(address):
            small.send(load.started(at=1, reads=["a", "b", "c"]))
            more = pool.submit(small.client.post, LINEAGE, json=load.running(2, writes=["d", "e"]))
            with pytest.raises(TimeoutError):
                more.result(1)
        assert more.result().status_code == 413
    assert len(small.exported()) == 1


def test_long_new_sql_in_single_events_cannot_run_far_ahead_of_its_parsing(limited, address):
    def with_long_sql(n):
        sql = {"query": f"insert into t{n} select 1 /* {'x' * 10_000} */"}
        return run(f"j{n}", ["a"], [f"t{n}"], facets={"sql": sql}).completed(at=1)

    hasty = limited(wait_seconds=1)
    with stalled(address):
        replies = [hasty.client.post(LINEAGE, json=with_long_sql(n)) for n in range(4)]
        assert [each.status_code for each in replies] == [200, 200, 200, 503]
        hasty.send(flow("a", "light"))
    assert "is stored" in replies[-1].json["message"]
    wait_until(lambda: len(hasty.downstream("a")) == 5)


def test_heartbeats_that_pile_up_keep_no_sender_waiting(limited, address):
    small, stream = limited(run_edges=8, wait_seconds=1), run("stream", ["a"], ["b"])
    with stalled(address):
        small.send(*(stream.running(at=n) for n in range(10)))


def test_the_projector_reads_an_event_as_it_was_parsed(graph, database, address):
    histories = (history(random.Random(seed), lifecycle=True) for seed in range(5))
    events = [parse_value(each) for events in histories for each in events]
    with stalled(address):
        graph.client.post(f"{LINEAGE}/batch", data=f"[{','.join(e.text for e in events)}]")
        read = backlog.read_pending(database, [event.id for event in events])
    assert [each.event for each in read] == [replace(e, text="", warnings=()) for e in events]


def test_large_bodies_take_turns_and_a_refused_one_gives_its_room_back(graph, app):
    def post(n):
        text = json.dumps(flow("a", f"t{n}") if n % 3 else {}).encode() + b" " * 20 * SMALL_BODY
        sent = gzip.compress(text) if n % 2 else text
        return app.test_client().post(LINEAGE, data=sent).status_code

    with ThreadPoolExecutor(12) as pool:
        assert list(pool.map(post, range(12))) == [400, 200, 200] * 4
    assert len(graph.downstream("a")) == 8


def test_a_body_that_is_read_apart_gets_the_same_reply(graph, monkeypatch):
    events = json.dumps([flow("a", "b"), {}, flow("b", "c") | {"eventType": "?"}])
    bodies = [(f"{LINEAGE}/batch", events), (LINEAGE, events), (LINEAGE, "{")]

    def replies():
        return [graph.client.post(r, data=text + " " * 2 * SMALL_BODY).json for r, text in bodies]

    with monkeypatch.context() as patched:
        patched.setattr(body, "LARGE_BODY", SMALL_BODY)
        apart = replies()
    assert graph.downstream("a", depth=2) == {"b", "c"}
    assert [reply.keys() for reply in apart] == [reply.keys() for reply in replies()]
    assert apart[0] == replies()[0]


@pytest.fixture
def faulty_rule(monkeypatch):
    """A rule of an earlier release, which fails on one job."""
    sound = apply.statement_of

    def faulty(resolved, order):
        if resolved.summary.job.value.name == "x>y":
            raise ZeroDivisionError("no rule for that")
        return sound(resolved, order)

    monkeypatch.setattr(apply, "statement_of", faulty)
    return monkeypatch


def test_an_event_that_cannot_be_applied_is_set_aside_and_can_be_tried_again(
    graph, app, database, faulty_rule
):
    graph.send_batch([flow("a", "b"), flow("x", "y"), flow("b", "c")])
    assert graph.downstream("a", depth=2) == {"b", "c"}
    assert graph.ask(find="x").status_code == 404
    assert metrics_in(graph.client.get("/metrics").text)["lineage_set_aside_events",] == 1
    finish_replay(database)
    assert len(graph.exported()) == 3

    with listening(app) as url:
        checked = command("doctor", "--url", url)
        assert (checked.returncode, "no rule for that" in checked.stdout) == (1, True)
        again = command("set-aside", "--retry", "--url", url)
        assert (again.returncode, "ZeroDivisionError" in again.stdout) == (1, True)
        faulty_rule.undo()
        mended = command("set-aside", "--retry", "--url", url)
        assert (mended.returncode, mended.stdout.split("\n")[0]) == (0, "Applied 1 event.")
        assert command("doctor", "--url", url).returncode == 0
    assert graph.downstream("x") == {"y"}


def test_an_event_that_neo4j_refuses_stops_no_other_in_its_batch(graph, database):
    good = flow("a", "b")
    clash = flow("x", "y") | {"job": good["job"] | {"namespace": "elsewhere"}}
    database.run("CREATE CONSTRAINT one_name FOR (job:Job) REQUIRE job.name IS UNIQUE")
    try:
        graph.send(good)
        graph.lineage("a")
        graph.send_batch([flow("b", "c"), clash, flow("c", "d")])
        assert graph.upstream("d", depth=0) == {"a", "b", "c"}
    finally:
        database.run("DROP CONSTRAINT one_name")
    [aside] = backlog.list_set_aside(database, 10)
    assert (aside.id, "Constraint" in aside.reason) == (parse_value(clash).id, True)


def test_an_event_from_the_future_draws_a_warning_or_is_refused(graph, limited):
    def dated(ahead):
        return flow("a", "b") | {"eventTime": format_time(now() + ahead)}

    assert graph.send(dated(DAY // 48)) == []
    assert graph.client.get("/api/v1/doctor").json["write_path"]["future"] is None
    strict = limited(future_hours=36)
    [warning] = strict.send(dated(DAY))
    refused = strict.client.post(LINEAGE, json=dated(2 * DAY))
    assert (refused.status_code, "--max-future-hours" in refused.json["message"]) == (400, True)
    future = graph.client.get("/api/v1/doctor").json["write_path"]["future"]
    assert ("in the future" in warning, future["events"], future["job"]) == (True, 1, "a>b")


def test_an_event_that_is_half_deleted_does_not_pass_for_applied(database, empty_store):
    """Neo4j shows a commit bit by bit, so a refused event can be seen without its label."""
    database.run("CREATE (:Event {id: 'refused'})")
    assert backlog.outcomes(database, ["refused"]) is None
    database.run("MATCH (event:Event) DELETE event")
    assert backlog.outcomes(database, ["refused"]) == {}


def test_events_that_came_together_can_leave_the_backlog_at_once(
    database, session, address, empty_store
):
    """The projector's two threads may both change the node that holds them."""
    small, large = (parse_value(flow("a", name)) for name in "bc")
    with stalled(address), ThreadPoolExecutor() as pool, session.begin_transaction() as first:
        view = View(database, read_generations(database).answering())
        append(view, [arrival_of(each).stored for each in (small, large)], Limits(run_edges=0))
        backlog.refuse(Transaction(first), large.id)
        second = pool.submit(backlog.set_aside, database, small.id, "a fault")
        await_blocked(database)
        first.commit()
        second.result()
        assert database.run("MATCH (pending:Pending) RETURN pending.events") == []
    assert backlog.outcomes(database, [small.id, large.id]) == {small.id: "a fault"}


def test_a_reader_waits_for_the_small_events_of_a_batch_and_not_for_its_wide_one(
    graph, app, database, monkeypatch
):
    def held(*given):
        go_on.wait(60)
        return apply_next(*given)

    go_on, apply_next = threading.Event(), wide_events.WideEvents._apply
    monkeypatch.setattr(wide_events.WideEvents, "_apply", held)
    with ThreadPoolExecutor() as pool:
        sent = pool.submit(
            app.test_client().post, f"{LINEAGE}/batch", json=[wide_run(), flow("a", "b")]
        )
        try:
            wait_until(lambda: backlog.backlog_state(database).events)
            assert (graph.downstream("a"), graph.ask(find="t0").status_code) == ({"b"}, 404)
            assert backlog.backlog_state(database).events == 1
        finally:
            go_on.set()
        assert sent.result().status_code == 204
    assert len(graph.downstream("t0")) == 75
