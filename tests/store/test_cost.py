"""Cost is counted in Neo4j's own unit, database hits, so these tests need no clock."""

import random
from datetime import UTC, datetime

import pytest

from benchmarks import warehouse
from lineage_backend.analysis.diff import diff_of
from lineage_backend.analysis.impact.gate import Filters, impact_of
from lineage_backend.analysis.why.findings import why
from lineage_backend.api.marquez.datasets import dataset_page, one_dataset
from lineage_backend.catalog import jobs, runs, versions
from lineage_backend.catalog.events import Window, events_in
from lineage_backend.catalog.lookup import DatasetReference
from lineage_backend.core.pages import Page
from lineage_backend.core.times import SECOND, parse_time
from lineage_backend.lineage.graph import LineageQuery, lineage_of
from lineage_backend.lineage.job_graph import job_graph
from lineage_backend.lineage.run_graph import upstream_runs
from lineage_backend.openlineage.parse import parse_value
from lineage_backend.store.catalog import listings
from lineage_backend.store.connection.generations import Reader, View, read_generations
from lineage_backend.store.history.past import Period
from tests.support.applying import apply_event
from tests.support.builders import NAMESPACE, STREAMING, drop, flow, instant, path, run, table
from tests.support.graph import catch_up
from tests.support.plans import OUTPUT, failure, operators

pytestmark = pytest.mark.extended


class Profiled:
    def __init__(self, transaction):
        self._transaction, self.hits, self.statements = transaction, 0, []
        self.steps = set()

    def run(self, statement, /, **parameters):
        result = self._transaction.run(f"PROFILE {statement}", parameters)
        rows = result.values()
        self.hits += sum(step.get("dbHits", 0) for step in operators(result.consume().profile))
        self.statements.append(statement)
        self.steps.update(parameters.get("rows", ()))
        return rows


@pytest.fixture
def profile(session, waits):
    def profile(work):
        catch_up(waits)
        with session.begin_transaction() as transaction:
            work(profiled := Profiled(transaction))
        return profiled

    return profile


def applying(*values):
    events = [parse_value(value) for value in values]
    return lambda runner: [apply_event(event, runner) for event in events]


def asking(question, *details, **named):
    return lambda runner: Reader(runner).read(lambda view: question(view, *details, **named))


def heartbeat(n):
    return [run("stream", writes=[OUTPUT], facets=STREAMING, run_id="one").running(at=n)]


def success_reported_out_of_order(n):
    attempt = run("load", writes=[OUTPUT])
    return [attempt.running(at=3 * n + 1), attempt.completed(at=3 * n)]


def another_reader(n):
    return [flow("a", f"copy{n}")]


def dropped_and_made_again(n):
    return [drop("c", at=2 * n), flow("a", "c", at=2 * n + 1)]


def by_location(n):
    claim = run("write", writes=[path("x", "c")])
    return [claim.completed(at=n), run("copy", [path("x")], ["d"]).completed(at=n)]


def sibling(n, parent="one"):
    about = {"parent": run("application", run_id=parent).link}
    return [run("insert", [f"a{n % 3}"], [OUTPUT], about=about).completed(at=n)]


def siblings_of_two_parents(n):
    return [*sibling(2 * n), *sibling(2 * n + 1, "other")]


def earlier_sibling(n):
    return sibling(-3 * n)


def daily_partition(n):
    return [run("load", ["a"], [path(f"orders/dt={instant(n * 86400)[:10]}")]).completed(at=n)]


@pytest.mark.slow
@pytest.mark.parametrize(
    "nth",
    [
        heartbeat,
        failure,
        success_reported_out_of_order,
        another_reader,
        dropped_and_made_again,
        by_location,
        siblings_of_two_parents,
        earlier_sibling,
        daily_partition,
    ],
)
def test_one_more_event_costs_the_same_after_ten_times_the_history(graph, profile, nth):
    graph.send_batch(event for n in range(100) for event in nth(n))
    early = profile(applying(*nth(100))).hits
    graph.send_batch(event for n in range(101, 1000) for event in nth(n))
    assert 0 < profile(applying(*nth(1000))).hits <= early * 1.1


@pytest.mark.slow
def test_a_page_costs_the_same_after_ten_times_the_history(graph, profile):
    def night(n):
        load = run("load", ["a"], [OUTPUT], run_id=f"r{n}", about={"parent": dag.link})
        other = run(f"job{n}", [table(f"t{n}", tags={"tags": [{"key": f"tag{n}"}]})])
        return [
            load.completed(at=n),
            other.started(at=n),
            run("fill", writes=["a"]).completed(at=n),
        ]

    dag, page = run("dag"), Page(5, 5)
    questions = {
        "tags": asking(listings.terms, "tag", page),
        "datasets": asking(dataset_page, NAMESPACE, page),
        "dataset": asking(one_dataset, NAMESPACE, "c"),
        "versions": asking(versions.versions_of, NAMESPACE, "c", page),
        "jobs": asking(jobs.jobs_in, "jobs", [], page),
        "all jobs": asking(jobs.jobs_in, None, [], page),
        "runs": asking(jobs.runs_of, "jobs", "load", page),
        "children": asking(runs.children_of, dag.id, page),
        "unfinished": asking(runs.unfinished, page, only_silent=False),
        "job graph": asking(job_graph, "job:jobs:load", 20),
        "upstream runs": asking(upstream_runs, "r50", 20),
        "events": lambda runner: events_in(runner, Window(), page, newest_first=True),
    }
    graph.send_batch(event for n in range(100) for event in night(n))
    early = {name: profile(question).hits for name, question in questions.items()}
    graph.send_batch(event for n in range(100, 1000) for event in night(n))
    late = {name: profile(question).hits for name, question in questions.items()}
    assert {name: hits for name, hits in late.items() if not 0 < hits <= early[name] * 1.1} == {}, (
        early
    )


@pytest.mark.slow
def test_a_question_costs_the_same_after_ten_times_the_history(graph, profile, monkeypatch):
    # The shorter history must reach this bound too.
    monkeypatch.setattr("lineage_backend.store.history.health._RUNS_OF_A_BUSY_DAY", 50)

    def night(n):
        return [run("load", ["a"], [OUTPUT]).completed(at=n), flow(f"x{n}", f"y{n}", at=n)]

    root, early = (
        DatasetReference(NAMESPACE, "c"),
        parse_time(instant(50)),
    )
    questions = {
        "as of": asking(lineage_of, LineageQuery(root, as_of=early)),
        "diff": asking(diff_of, LineageQuery(root), Period(early + 9 * SECOND, early)),
        "why": asking(why, LineageQuery(root, depth=0)),
        "impact": asking(impact_of, [DatasetReference(NAMESPACE, "a")], 100, Filters()),
    }
    graph.send_batch(event for n in range(100) for event in night(n))
    before = {name: profile(question).hits for name, question in questions.items()}
    graph.send_batch(event for n in range(100, 1000) for event in night(n))
    after = {name: profile(question).hits for name, question in questions.items()}
    assert {n: hits for n, hits in after.items() if not 0 < hits <= before[n] * 1.1} == {}, before


def test_a_rerun_that_changes_no_edge_writes_to_none(graph, profile):
    graph.send(run("load", writes=[OUTPUT]).completed(at=1))
    rerun = run("load", writes=[OUTPUT])
    steps = profile(applying(rerun.started(at=2), rerun.completed(at=3))).steps
    of_the_run = {"merge_statements", "revise_history", "number_events", "mark_late"}
    assert steps == {*of_the_run, "merge_datasets", "merge_jobs", "merge_pairs"}


def test_an_event_takes_four_statements_under_the_lock_and_lineage_one(graph, database, profile):
    graph.send(run("load", writes=[OUTPUT]).completed(at=1))
    lock, _stored, *locked, _marked = profile(applying(flow("c", "d", at=2))).statements
    assert len([lock, *locked]) == 4
    live = read_generations(database).answering()
    for column in (None, "id"):
        question = LineageQuery(DatasetReference(NAMESPACE, "c", column=column), depth=10)
        asked = profile(lambda runner, q=question: lineage_of(View(runner, live), q))
        assert len(asked.statements) == 1


def test_diamonds_in_a_cycle_cost_their_edges_not_their_paths(graph, profile):
    layers = 30
    graph.send_batch(
        run(f"j{n}", [f"l{n}", f"r{n}"], [f"{s}{(n + 1) % layers}" for s in "lr"]).completed(at=1)
        for n in range(layers)
    )
    edges = len(graph.lineage("l0", depth=0)["edges"])
    assert edges == 4 * layers
    question = LineageQuery(DatasetReference(NAMESPACE, "l0"), depth=0)
    assert profile(asking(lineage_of, question)).hits < 50 * edges


def test_a_small_limit_does_not_walk_the_whole_graph(graph, profile):
    graph.send_batch(flow(f"t{n}", f"t{n + 1}") for n in range(1000))
    question = LineageQuery(DatasetReference(NAMESPACE, "t0"), depth=0, limit=5)
    assert profile(asking(lineage_of, question)).hits < 500


def test_a_rerun_takes_few_statements_and_hits(graph, profile):
    """The run has two events, 3 inputs, 12 columns and SQL. A first run takes 16 and 1,036."""

    def night(number):
        start = datetime(2026, 1, 1 + number, tzinfo=UTC)
        inputs = [f"dwh.raw.t{n}" for n in range(3)]
        return list(
            warehouse.run_events(NAMESPACE, "dwh.mart.t", inputs, start, random.Random(number))
        )

    graph.send_batch([*night(0), *night(1)])
    rerun = profile(applying(*night(2)))
    assert (len(rerun.statements) <= 12, rerun.hits <= 400) == (True, True)
