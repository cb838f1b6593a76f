"""Each kind of cause, planted in the last night of source → a → b → c."""

import json

import pytest

from lineage_backend.server.demo.week import demo_events
from tests.support.builders import STREAMING, drop, instant, renamed, run, schema, table

DAY, NIGHTS = 86_400, 6
LAST = (NIGHTS - 1) * DAY
STEPS = {"a": ("source", 100), "b": ("a", 200), "c": ("b", 300)}


def job(name, rows=1000, columns=("id", "total")):
    output = table(name, schema=schema(*columns))
    output["outputFacets"] = {"outputStatistics": {"rowCount": rows}}
    return run(f"make_{name}", [STEPS[name][0]], [output])


def pipeline(**last_night):
    """An argument replaces the last night's events of that table."""
    for night in range(NIGHTS):
        for name, (_, at) in STEPS.items():
            if night == NIGHTS - 1 and name in last_night:
                yield from last_night[name]
            else:
                made = job(name, rows=1000 + 30 * (night % 3))
                yield from (made.started(night * DAY + at), made.completed(night * DAY + at + 9))


def found(graph, name="c", **query):
    findings = graph.answer("why", name, **query)["findings"]
    return [(each["kind"], each["dataset"]["name"]) for each in findings]


def checks(success):
    stated = {"assertions": [{"assertion": "not_null", "column": "id", "success": success}]}
    return run("test_a", [table("a") | {"inputFacets": {"dataQualityAssertions": stated}}])


ERROR = {"errorMessage": {"message": "disk full"}}
PLANTED = [
    ("failed_run", "a", job("a").failed(LAST + 109, about=ERROR), "make_a failed: disk full"),
    ("failed_run", "a", job("a").event("ABORT", LAST + 109, writes=[]), "was aborted"),
    ("silent_run", "a", job("a").started(LAST + 100), "has been silent for"),
    ("failed_check", None, checks(False).completed(LAST + 150), "not_null on id"),
    ("schema_change", "a", job("a", columns=["id"]).completed(LAST + 109), "total was removed"),
    ("dropped", None, drop("source", at=LAST + 400), "dropped"),
    ("row_count", "a", job("a", rows=12).completed(LAST + 109), "12 rows were written"),
]


def test_a_healthy_pipeline_gives_no_finding(graph):
    graph.send_batch([*pipeline(), checks(True).completed(LAST + 150)])
    reply = graph.answer("why", "c")
    assert (reply["findings"], reply["checked"]) == ([], 4)


@pytest.mark.parametrize(("kind", "replaced", "event", "words"), PLANTED)
def test_a_planted_cause_is_found_with_its_run_and_time(graph, kind, replaced, event, words):
    graph.send_batch(pipeline(a=[event]) if replaced else [*pipeline(), event])
    [finding] = graph.answer("why", "c")["findings"]
    assert (finding["kind"], finding["time"]) == (kind, event["eventTime"])
    assert finding["run"]["run_id"] == event["run"]["runId"]
    assert words in finding["message"]
    assert finding["path"][-3:] == ["a", "b", "c"]
    assert found(graph, as_of=instant(LAST - 1000)) == []


def test_a_table_that_missed_its_turn_is_older_than_its_input(graph):
    graph.send_batch(pipeline(b=[]))
    assert found(graph) == [("stale", "b")]


def test_a_table_that_has_stopped_is_late_once_others_go_on(graph):
    graph.send_batch(pipeline())
    graph.send(run("other", writes=["elsewhere"]).completed(LAST + 2 * DAY))
    assert found(graph, "a") == [("late", "a")]


def test_a_table_that_was_read_without_its_update_or_came_late_is_late(graph):
    graph.send_batch(pipeline(a=[]))
    assert found(graph) == [("late", "a")]
    graph.send(job("a").completed(LAST + 150))
    assert found(graph) == []
    graph.send_batch(job(name).completed(LAST + 2 * DAY + at) for name, (_, at) in STEPS.items())
    assert found(graph)[0] == ("late", "a")


def test_the_earliest_cause_comes_first_and_a_retry_mends_a_failure(graph):
    late_effect = job("c", rows=3).completed(LAST + 309)
    graph.send_batch(pipeline(a=[job("a").failed(LAST + 109)], c=[late_effect]))
    assert found(graph) == [("failed_run", "a"), ("row_count", "c")]
    graph.send(job("a").completed(LAST + 150))
    assert found(graph) == [("row_count", "c")]


def test_staging_tables_renames_and_a_live_stream_are_no_faults(graph):
    graph.send(
        run("stream", ["topic"], ["raw"], facets=STREAMING).running(at=40),
        run("fill", ["raw"], ["tmp"]).completed(at=10),
        run("merge", ["tmp"], ["new"]).completed(at=20),
        drop("tmp", at=25),
        run("swap", writes=[renamed("new", "final")]).completed(at=30),
    )
    assert found(graph, "final", as_of=instant(60)) == []


def test_the_demo_is_healthy_until_its_broken_night(graph):
    graph.send_batch(json.loads(event.text) for event in demo_events())
    assert found(graph, "reports/finance") == [
        ("failed_run", "reference/fx_rates"),
        ("row_count", "dwh.staging.orders"),
    ]
    assert found(graph, "reports/finance", as_of="2026-03-06T12:00:00Z") == []
