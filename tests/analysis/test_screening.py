"""`why` and `status` read few runs of a calm dataset, and must answer as if they had read all."""

import random
from collections import Counter
from itertools import chain, repeat

import pytest
from more_itertools import chunked

from lineage_backend.analysis.health import status
from lineage_backend.analysis.why import examining
from lineage_backend.store.connection import packing
from tests.support.builders import (
    checking,
    dataset_event,
    instant,
    job_event,
    query,
    run,
    table,
)
from tests.support.graph import catch_up
from tests.support.histories import redelivered
from tests.support.platforms import DAY, Pipeline, set_clock
from tests.support.stored import stored_graph

TABLES = 14


class RunsRead(list):
    """The stored runs that are unpacked, once the projector and search have read theirs."""

    def __init__(self, monkeypatch, waits):
        self._monkeypatch, self._waits, self._usual = monkeypatch, waits, packing.RUN.unpack

    def start(self):
        catch_up(self._waits)
        self._monkeypatch.setattr(packing.RUN, "unpack", self._unpack)

    def _unpack(self, packed):
        self.append(stored := self._usual(packed))
        return stored


@pytest.fixture
def unpacked(monkeypatch, waits):
    return RunsRead(monkeypatch, waits)


@pytest.mark.extended
@pytest.mark.parametrize("seed", range(3))
def test_screening_changes_no_answer(graph, monkeypatch, seed):
    def screened(past, datasets, *more):
        calm = fill_calm(past, datasets, *more)
        passed.extend(len(datasets[key].runs[0]) if datasets[key].runs else 0 for key in calm)
        return calm

    def answers():
        since = [graph.answer("why", "s.end", **since) for since in ({}, {"since": "2020-01-01"})]
        return [*since, graph.answer("status")]

    rng, fill_calm, passed, kinds = random.Random(seed), examining.fill_calm, [], set()
    names = ["s.source", *(f"s.t{n}" for n in range(TABLES))]
    pipelines = [Pipeline(rng, n, rng.choice(names[: n + 1])) for n in range(TABLES)]
    outages = {5: "skip", 6: "skip", 9: "abort", 10: "abort", 14: "silent"}
    graph.send(dataset_event(table("s.described"), at=0))
    for day in range(16):
        read = [*names, "s.described", "s.plain"]
        end = run("end", read, ["s.end"]).completed(day * DAY + 3600)
        # Whatever habits the others draw, this one is calm in each kind of outage.
        ending = {None: "COMPLETE", "abort": "ABORT"}.get(outages.get(day))
        plain = [run("plain", ["s.source"], ["s.plain"]).event(ending, day * DAY)] if ending else []
        faults = [outages.get(day) if n % 3 else None for n in range(TABLES)]
        nights = map(Pipeline.events_of, pipelines, repeat(day), faults)
        graph.send_batch([*chain(*nights), *plain, end])
        set_clock(monkeypatch, (day + 1) * DAY)
        monkeypatch.setattr(examining, "fill_calm", lambda *_: ())
        with monkeypatch.context() as unmarked:
            unmarked.setattr(status, "_shows_a_sign", lambda *_: True)
            examined = answers()
        monkeypatch.setattr(examining, "fill_calm", screened)
        assert answers() == examined
        kinds.update(each["kind"] for each in examined[1]["findings"])
    # Those that were healthy, late, and had one or two bad runs.
    assert (len(passed) > 100, {0, 1, 2, 3} <= set(passed), len(kinds) > 3) == (True, True, True)


@pytest.mark.parametrize(
    ("ending", "kind", "runs_each"), [(None, "stale", 1), ("ABORT", "failed_run", 2)]
)
def test_in_an_outage_only_the_runs_since_each_last_write_are_read(
    graph, unpacked, ending, kind, runs_each
):
    names = [f"t{n}" for n in range(6)]
    graph.send_batch(
        [
            *(run("feed", writes=["source"]).completed(day * DAY) for day in range(14)),
            *(run(n, ["source"], [n]).completed(day * DAY + 9) for n in names for day in range(12)),
            *(run(n, ["source"], [n]).event(ending, 12 * DAY + 9) for n in names if ending),
        ]
    )
    unpacked.start()
    causes = graph.answer("status")["causes"]
    shown = [each for cause in causes for each in (cause, *cause["effects"]) if each["dataset"]]
    assert sorted((e["dataset"]["name"], e["kind"]) for e in shown) == [(n, kind) for n in names]
    assert len(unpacked) == runs_each * len(names)


def checked_nights(first_failure):
    for day in range(30):
        result = {"assertion": "unique", "success": day < first_failure}
        yield run("load", writes=["a"]).completed(day * DAY)
        yield checking("test", "a", result).completed(day * DAY + 1)
        yield run("export", ["a"]).completed(day * DAY + 2)


def runs_by_job(unpacked):
    return Counter(each.summary.job.value.name for each in unpacked)


def test_a_check_that_has_long_failed_costs_status_one_run(graph, unpacked):
    graph.send_batch(checked_nights(first_failure=5))
    unpacked.start()
    [found] = [each for each in graph.answer("status")["causes"] if each["dataset"]]
    assert (found["kind"], found["time"]) == ("failed_check", instant(5 * DAY + 1))
    assert runs_by_job(unpacked) == {"test": 1}


@pytest.mark.parametrize(("first_failure", "runs_of_the_check"), [(27, 10), (5, 29)])
def test_in_the_past_only_the_job_of_a_long_fault_is_read_further_back(
    graph, unpacked, first_failure, runs_of_the_check
):
    graph.send_batch(checked_nights(first_failure))
    unpacked.start()
    [found] = graph.answer("why", "a", as_of=instant(29 * DAY - 1))["findings"][:1]
    assert (found["kind"], found["time"]) == ("failed_check", instant(first_failure * DAY + 1))
    assert runs_by_job(unpacked) == {"load": 10, "test": runs_of_the_check, "export": 10}


def test_a_table_whose_outage_is_over_is_not_examined(graph, monkeypatch):
    skipped = {"assertion": "unique", "success": False, "status": "skip"}
    graph.send(run("load", writes=["a"]).failed(1), checking("test", "a", skipped).completed(2))
    graph.send(run("load", writes=["a"]).completed(3))
    examined = []
    monkeypatch.setattr(examining, "fill_calm", lambda _, found, *__: examined.extend(found) or ())
    kinds = [each["kind"] for each in graph.answer("status")["causes"]]
    assert (kinds, examined) == (["no_events"], [])


def test_tools_that_spell_a_schema_differently_cost_no_run(graph, unpacked):
    def typed(kind, description=None):
        return table(
            "a", schema={"fields": [{"name": "id", "type": kind, "description": description}]}
        )

    for day in range(3):
        at, read = day * DAY, run("spark", [typed("long")], ["b"])
        defined = job_event("load", writes=[typed("INT8")], at=at)
        graph.send(defined, run("load", writes=[typed("bigint", f"v{day}")]).completed(at + 1))
        graph.send(dataset_event(typed("BIGINT"), at=at + 2), read.completed(at + 3))
    unpacked.start()
    assert [each["dataset"] for each in graph.answer("status")["causes"]] == [None]
    assert not unpacked
    graph.answer("why", "b")
    assert runs_by_job(unpacked).keys() == {"spark"}


@pytest.mark.parametrize(
    ("selected", "found"), [("id, total + 1 as total", []), ("id", ["schema_change"])]
)
def test_status_finds_a_column_that_new_sql_no_longer_gives(graph, unpacked, selected, found):
    for day in range(15):
        text = f"create table a as select {selected if day == 14 else 'id, total'} from source"
        graph.send(query("load", text, ["source"], ["a"]).completed(day * DAY))
    graph.send(run("spark", ["a"], ["b"]).completed(14 * DAY + 1))
    unpacked.start()
    assert [each["kind"] for each in graph.answer("status")["causes"] if each["dataset"]] == found
    assert found or runs_by_job(unpacked) == {"load": 2}


def test_a_job_with_a_run_for_each_table_costs_one_run_for_each(graph, unpacked):
    names = [f"t{n}" for n in range(20)]
    graph.send_batch(
        run("mapped", writes=[name]).completed(day * DAY + n)
        for day in range(12)
        for n, name in enumerate(names)
    )
    graph.send(run("mapped", writes=["t3"]).failed(12 * DAY))
    unpacked.start()
    causes = [each for each in graph.answer("status")["causes"] if each["kind"] == "failed_run"]
    assert ([each["dataset"]["name"] for each in causes], len(unpacked)) == (["t3"], len(names) + 1)


@pytest.mark.extended
@pytest.mark.parametrize("seed", range(2))
def test_what_is_kept_for_screening_does_not_depend_on_the_order(graph, waits, empty_store, seed):
    def kept():
        checks = [graph.answer("checks", each.name) for each in pipelines]
        causes = graph.answer("status")
        # This only says where to look, and stays if a run's later event makes its SQL understood.
        waits.database.run("MATCH (job:Job) REMOVE job.unread_in")
        return stored_graph(waits), causes, checks

    rng = random.Random(seed)
    pipelines = [Pipeline(rng, n, "s.source") for n in range(TABLES // 2)]
    faults = [rng.choice([None, "check", "test", "columns", "retry"]) for _ in range(12)]
    events = [e for each in pipelines for day in enumerate(faults) for e in each.events_of(*day)]
    graph.send_batch(events)
    at_once = kept()
    empty_store()
    for some in chunked(redelivered(events, rng), 20):
        graph.send_batch(some)
        catch_up(waits)
    assert kept() == at_once
