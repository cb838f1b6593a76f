"""Wide work goes in steps. Whatever comes between them, it ends as one transaction would."""

import random
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

from lineage_backend.core.errors import Unavailable
from lineage_backend.projection import follow_ups, small_events, steps, wide_events
from lineage_backend.store.changes import catalog as catalog_rows
from lineage_backend.store.changes import statements as statement_rows
from lineage_backend.store.events import backlog
from tests.support.agreement import assert_agrees
from tests.support.builders import derived, flow, path, run
from tests.support.graph import catch_up, finish_replay
from tests.support.histories import history
from tests.support.programs import wait_until
from tests.support.stalling import stalled
from tests.support.stored import stored_graph

LINEAGE = "/api/v1/lineage"
NAMES = [f"t{n}" for n in range(150)]


def wide_run(at=1):
    return run("wide", NAMES[:75], NAMES[75:]).completed(at)


@pytest.fixture
def before_each_turn(monkeypatch):
    """Sets what happens before each turn of wide work."""
    in_turn = steps.Steps.in_turn

    def install(happen):
        def preceded(self, work):
            happen()
            return in_turn(self, work)

        monkeypatch.setattr(steps.Steps, "in_turn", preceded)

    return install


def make_tiny(monkeypatch, rows):
    """Make work of more than that many rows wide."""
    monkeypatch.setattr(steps, "ROWS_IN_A_TURN", rows)
    monkeypatch.setattr(small_events, "ROWS_IN_A_TURN", rows)
    monkeypatch.setattr(small_events, "_ROWS_AN_EVENT", 0)
    monkeypatch.setattr(steps, "ROWS_IN_A_STEP", 4)
    monkeypatch.setattr(steps, "_STEPS_SAVED_AT_ONCE", 4)
    monkeypatch.setattr(follow_ups, "MANY_FOLLOWERS", 2)
    monkeypatch.setattr(wide_events, "_NAMES_AT_ONCE", 3)
    for module in (catalog_rows, statement_rows):
        monkeypatch.setattr(module, "LONGEST_LIST", 2)


@pytest.mark.extended
@pytest.mark.parametrize("seed", range(3))
def test_steps_and_interruptions_leave_what_one_transaction_does(
    graph, waits, database, empty_store, monkeypatch, before_each_turn, seed
):
    def sometimes_fail():
        if next(turns) in failing:
            raise Unavailable("cut off")

    rng, turns = random.Random(seed), count()
    events, failing = history(rng, lifecycle=True), set(rng.sample(range(80), 3))
    graph.send_batch(events)
    at_once = stored_graph(waits)
    empty_store()
    make_tiny(monkeypatch, rows=14)
    monkeypatch.setattr("lineage_backend.projection.projector._AFTER_A_FAULT_S", 0)
    before_each_turn(sometimes_fail)
    for event in rng.sample(events, len(events)):
        graph.send(event)
        waits.wake()
    wait_until(lambda: catch_up(waits) or not backlog.backlog_state(database).events)
    assert next(turns) > 10
    assert stored_graph(waits) == at_once
    failing.clear()
    finish_replay(database)
    assert_agrees(graph, events, rng)


def test_only_its_sender_waits_for_a_wide_event(graph, app, catalog, before_each_turn):
    def send_and_read():
        source = NAMES[len(seen)]
        graph.send(flow(source, f"copy of {source}"))
        seen.append(f"copy of {source}" in graph.downstream(source))

    seen = []
    before_each_turn(send_and_read)
    assert app.test_client().post(LINEAGE, json=wide_run()).status_code == 200
    assert len(seen) > 5
    assert all(seen)
    assert graph.upstream(NAMES[-1]) == set(NAMES[:75])


def test_a_wide_event_is_acknowledged_only_once_it_is_applied(graph, app, address, database):
    with ThreadPoolExecutor() as pool:
        with stalled(address):
            sent = pool.submit(app.test_client().post, LINEAGE, json=wide_run())
            wait_until(lambda: backlog.backlog_state(database).events)
            assert (graph.ask(find="t0").status_code, graph.exported()) == (404, [])
            assert not sent.done()
        assert sent.result().status_code == 200
    assert len(graph.downstream("t0")) == 75


def test_an_event_that_needs_a_reserved_summary_waits_and_others_pass_it(
    graph, app, database, waits, before_each_turn
):
    def send_both():
        if not passed and database.run("MATCH (w:LineageWork) WHERE w.is_due RETURN 1"):
            graph.send(flow(NAMES[-1], "later", at=2), flow("x", "y"))
            waits.wake()
            passed.append(
                wait_until(lambda: database.run("MATCH (d:Dataset {name: 'y'}) RETURN 1"))
            )
            assert not database.run("MATCH (d:Dataset {name: 'later'}) RETURN 1")

    passed = []
    before_each_turn(send_both)
    assert app.test_client().post(LINEAGE, json=wide_run()).json == {"warnings": []}
    assert passed
    assert graph.downstream(NAMES[-1]) == {"later"}


@pytest.mark.slow
def test_every_route_answers_between_any_two_steps(
    graph, app, catalog, waits, monkeypatch, before_each_turn
):
    def ask_everything():
        answers.append(catalog.every_answer())
        for route in ("impact", "why", "overview", "lineage"):
            assert graph.client.get(f"/api/v1/graph/{route}?find=c").status_code == 200

    graph.send(run("load", ["a"], ["c"]).completed(at=1))
    catch_up(waits)
    answers, output = [], derived("c", id=["a.id"], total=["b.net"])
    make_tiny(monkeypatch, rows=0)
    monkeypatch.setattr("lineage_backend.intake.arrivals.WIDE", 0)
    before_each_turn(ask_everything)
    sent = app.test_client().post(LINEAGE, json=run("load", ["b"], [output, "d"]).completed(at=2))
    assert (sent.json, len(answers) > 10) == ({"warnings": []}, True)


def test_a_location_moves_in_steps_and_only_its_claimant_waits(graph, app, before_each_turn):
    def read():
        seen.append(graph.upstream("other"))

    graph.send(flow("a", "other"))
    graph.send_batch(
        run(f"copy{n % 3}", [path("x")], [f"d{n % 3}"]).completed(n) for n in range(450)
    )
    assert graph.upstream("d0") == {"x"}
    seen, claim = [], run("write", writes=[path("x", "owner")]).completed(at=500)
    with pytest.MonkeyPatch.context() as patched:
        patched.setattr(small_events, "ROWS_IN_A_TURN", 1000)
        before_each_turn(read)
        assert app.test_client().post(LINEAGE, json=claim).json == {"warnings": []}
    assert len(seen) > 5
    assert graph.downstream("owner") == {"d0", "d1", "d2"}
    assert {"owner", "a"} == graph.upstream("d0") | seen[0]


def test_a_wide_event_that_keeps_ending_the_projector_is_set_aside(graph, app, database, address):
    with ThreadPoolExecutor() as pool:
        with stalled(address):
            sent = pool.submit(app.test_client().post, LINEAGE, json=wide_run())
            wait_until(lambda: database.run("MATCH (e:Event) SET e.tries = 5 RETURN 1"))
        [warning] = sent.result().json["warnings"]
    assert "set aside: 5 tries" in warning
    assert len(graph.exported()) == 1
    assert graph.client.post("/api/v1/set-aside/retry").json == {"applied": 1, "failed": []}
    assert len(graph.downstream("t0")) == 75
