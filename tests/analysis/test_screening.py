"""`why` and `status` read few runs of a calm dataset, and must answer as if they had read all."""

import random
from collections import Counter

import pytest

from lineage_backend.analysis.health import status
from lineage_backend.analysis.why import examining
from lineage_backend.core.times import parse_time
from lineage_backend.store.connection import packing
from tests.support.builders import (
    checking,
    dataset_event,
    derived,
    drop,
    instant,
    job_event,
    query,
    run,
    schema,
    table,
)

DAY, TABLES = 86_400, 14
FAULTS = [
    "fail",
    "skip",
    "empty",
    "few",
    "schema",
    "check",
    "drop",
    "silent",
    "test",
    "sql",
    "other",
    "abort",
    "retry",
]


@pytest.fixture
def unpacked(monkeypatch):
    """Lists the stored runs that are read."""

    def unpack(packed):
        found.append(stored := usual(packed))
        return stored

    found, usual = [], packing.RUN.unpack
    monkeypatch.setattr(packing.RUN, "unpack", unpack)
    return found


def set_clock(monkeypatch, at):
    monkeypatch.setattr(examining, "now", lambda: parse_time(instant(at)))


def night(rng, day, number, sources, has_schema, outage):
    at, name = day * DAY + number * 60, f"s.t{number}"
    fault = rng.choice(FAULTS) if rng.random() < 0.04 else outage
    columns = ["id"] if fault in ("schema", "sql") else ["id", "total"]
    rows = {"empty": 0, "few": 5}.get(fault, 1000 + rng.randrange(20))
    output = table(name, **({"schema": schema(*columns)} if has_schema else {}))
    output["outputFacets"] = {"outputStatistics": {"rowCount": rows}}
    text = (
        f"create table {name} as select {', '.join(f'a.{c}' for c in columns)} from {sources[0]} a"
    )
    tests = {"test": {"tests": [{"name": "t", "status": "fail"}]}} if fault == "test" else {}
    job = query(name, text, sources, [output], about=tests)
    result = rng.choice([{"success": False}, {"success": True}, {"status": "skip"}])
    check = checking(f"{name}?", name, {"assertion": "unique", **result})
    return {
        "fail": [job.failed(at)],
        "skip": [],
        "abort": [job.event("ABORT", at, writes=[name])],
        "retry": [job.failed(at), query(name, text, sources, [output]).completed(at + 1)],
        "silent": [job.started(at)],
        "check": [job.completed(at), check.completed(at + 1)],
        "drop": [job.completed(at), drop(name, at=at + 1)],
        "other": [job.failed(at), run(name, writes=["s.log"]).completed(at + 1)],
    }.get(fault, [job.completed(at)])


def definitions(rng, day, number):
    """As `load target/` and `sync` send them, each with its own words for the types."""
    name, columns = f"s.t{number}", ["id"] if rng.random() < 0.1 else ["id", "total"]
    typed = table(name, schema={"fields": [{"name": each, "type": "int"} for each in columns]})
    at, others = day * DAY - 60, rng.random() < 0.3 or not day
    return [
        [job_event(name, writes=[typed], at=at)],
        [dataset_event(typed, at=at)] * others,
        [job_event(f"view {name}", writes=[typed], at=at)] * others,
        [],
    ][number % 4]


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
    jobs = [(n, [rng.choice(names[: n + 1])], rng.random() < 0.5) for n in range(TABLES)]
    outages = {5: "skip", 6: "skip", 9: "abort", 10: "abort", 14: "silent"}
    graph.send(dataset_event(table("s.described"), at=0))
    for day in range(16):
        end = run("end", [*names, "s.described"], ["s.end"]).completed(day * DAY + 3600)
        nights = (night(rng, day, *job, outages.get(day) if job[0] % 3 else None) for job in jobs)
        defined = (definitions(rng, day, number) for number in range(TABLES))
        graph.send_batch([*(event for events in (*nights, *defined) for event in events), end])
        set_clock(monkeypatch, day * DAY + DAY // 3)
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
    graph.lineage("source")
    unpacked.clear()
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
    graph.lineage("a")
    unpacked.clear()
    [found] = [each for each in graph.answer("status")["causes"] if each["dataset"]]
    assert (found["kind"], found["time"]) == ("failed_check", instant(5 * DAY + 1))
    assert runs_by_job(unpacked) == {"test": 1}


@pytest.mark.parametrize(("first_failure", "runs_of_the_check"), [(27, 10), (5, 29)])
def test_in_the_past_only_the_job_of_a_long_fault_is_read_further_back(
    graph, unpacked, first_failure, runs_of_the_check
):
    graph.send_batch(checked_nights(first_failure))
    graph.lineage("a")
    unpacked.clear()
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


def test_a_failed_run_is_not_mended_by_another_jobs_write(graph):
    graph.send_batch(run(job, writes=["a"]).completed(n) for n in range(12) for job in "xy")
    graph.send(run("x", writes=["a"]).failed(20), run("y", writes=["a"]).completed(21))
    graph.send(run("x", writes=["other"]).completed(22))
    [cause] = [each for each in graph.answer("status")["causes"] if each["dataset"]]
    assert (cause["kind"], cause["dataset"]["name"]) == ("failed_run", "a")


@pytest.mark.parametrize("other_writers", [[], ["backfill"]])
def test_a_failed_run_is_not_mended_by_its_jobs_runs_for_other_tables(graph, other_writers):
    """Only its start names the table."""
    graph.send_batch(run(job, writes=["a"]).completed(1) for job in ["load", *other_writers])
    failing = run("load", writes=["a"])
    graph.send(failing.failed(2, writes=[]), failing.started(1.5))
    graph.send_batch(run("load", writes=[f"t{n}"]).completed(n) for n in range(3, 20))
    found = [*graph.answer("status")["causes"], *graph.answer("why", "a")["findings"]]
    failed = [(e["dataset"]["name"], e["time"]) for e in found if e["kind"] == "failed_run"]
    assert failed == [("a", instant(2))] * 2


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
    graph.lineage("a")
    unpacked.clear()
    assert [each["dataset"] for each in graph.answer("status")["causes"]] == [None]
    assert not unpacked
    graph.answer("why", "b")
    assert runs_by_job(unpacked).keys() == {"spark"}


def test_a_column_that_dbt_documents_no_longer_is_not_removed(graph):
    for at, columns in ((1, ["id", "total"]), (3, ["id"])):
        source = table(
            "a", schema=schema(*columns), dbt_model={"config": {"materialized": "source"}}
        )
        graph.send(dataset_event(source, at=at))
    graph.send(query("job", "insert into b select total from a", ["a"], ["b"]).completed(2))
    assert "schema_change" not in [each["kind"] for each in graph.answer("why", "b")["findings"]]


def listing(sender, columns, day):
    described = table("a", schema=schema(*columns))
    return {
        "sync": dataset_event(described, at=day * DAY),
        "view": job_event("view", writes=[described], at=day * DAY),
        "monthly": run("load", writes=[described]).completed(day * DAY),
    }[sender]


@pytest.mark.parametrize("sender", ["sync", "view", "monthly"])
def test_status_finds_a_removed_column_however_long_ago_the_schema_was_last_sent(graph, sender):
    nightly = [] if sender == "monthly" else range(31)
    graph.send_batch(run("load", writes=["a"]).completed(day * DAY) for day in nightly)
    graph.send(listing(sender, ["id", "total"], 0), listing(sender, ["id"], 30))
    graph.send(run("use", ["a"], [derived("b", total=["a.total"])]).completed(30 * DAY + 1))
    found = [each["message"] for each in graph.answer("status")["causes"] if each["dataset"]]
    assert found == ["Its schema changed: total was removed. A job downstream still uses total."]


@pytest.mark.parametrize(
    ("selected", "found"), [("id, total + 1 as total", []), ("id", ["schema_change"])]
)
def test_status_finds_a_column_that_new_sql_no_longer_gives(graph, unpacked, selected, found):
    for day in range(15):
        text = f"create table a as select {selected if day == 14 else 'id, total'} from source"
        graph.send(query("load", text, ["source"], ["a"]).completed(day * DAY))
    graph.send(run("spark", ["a"], ["b"]).completed(14 * DAY + 1))
    graph.lineage("a")
    unpacked.clear()
    assert [each["kind"] for each in graph.answer("status")["causes"] if each["dataset"]] == found
    assert found or runs_by_job(unpacked) == {"load": 2}


def test_status_finds_a_table_that_fell_due_after_the_last_event(graph, monkeypatch):
    graph.send_batch(run("feed", writes=["a"]).completed(day * DAY) for day in range(6))
    graph.send_batch(run("load", ["a"], ["b"]).completed(day * DAY + 600) for day in range(5))
    set_clock(monkeypatch, 5 * DAY + DAY // 4)
    causes = graph.answer("status")["causes"]
    assert [(each["kind"], each["dataset"]["name"]) for each in causes] == [("stale", "b")]
