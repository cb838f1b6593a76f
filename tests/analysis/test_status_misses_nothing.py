"""`status` passes over the tables that look healthy. These faults do not show at a glance."""

import pytest

from tests.support.builders import (
    dataset_event,
    derived,
    instant,
    job_event,
    query,
    run,
    schema,
    table,
)
from tests.support.platforms import DAY, set_clock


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


def test_status_finds_a_table_that_fell_due_after_the_last_event(graph, monkeypatch):
    graph.send_batch(run("feed", writes=["a"]).completed(day * DAY) for day in range(6))
    graph.send_batch(run("load", ["a"], ["b"]).completed(day * DAY + 600) for day in range(5))
    set_clock(monkeypatch, 5 * DAY + DAY // 4)
    causes = graph.answer("status")["causes"]
    assert [(each["kind"], each["dataset"]["name"]) for each in causes] == [("stale", "b")]


def test_a_silent_run_is_not_mended_by_its_jobs_run_for_another_table(graph):
    graph.send(run("mapped", writes=["a"]).started(1), run("mapped", writes=["b"]).completed(2))
    causes = [each for each in graph.answer("status")["causes"] if each["dataset"]]
    assert [(each["kind"], each["dataset"]["name"]) for each in causes] == [("silent_run", "a")]
