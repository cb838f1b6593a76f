"""`why` and `status` read few runs of a calm dataset, and must answer as if they had read all."""

import random
from collections import Counter

import pytest

from lineage_backend.analysis.why import examining
from lineage_backend.store.connection import packing
from tests.support.builders import checking, dataset_event, drop, instant, query, run, schema, table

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


@pytest.mark.extended
@pytest.mark.parametrize("seed", range(3))
def test_screening_changes_no_answer(graph, monkeypatch, seed):
    def screened(view, datasets, *more):
        calm = fill_calm(view, datasets, *more)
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
        graph.send_batch([*(event for events in nights for event in events), end])
        monkeypatch.setattr(examining, "fill_calm", lambda *_: ())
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
    graph.send_batch(run(job, writes=["a"]).completed(1) for job in ["load", *other_writers])
    graph.send(run("load", writes=["a"]).failed(2))
    graph.send_batch(run("load", writes=[f"t{n}"]).completed(n) for n in range(3, 20))
    found = [*graph.answer("status")["causes"], *graph.answer("why", "a")["findings"]]
    failed = [(e["dataset"]["name"], e["time"]) for e in found if e["kind"] == "failed_run"]
    assert failed == [("a", instant(2))] * 2
