"""Each kind of cause, planted in the last night of source → a → b → c."""

import json

import pytest

from lineage_backend.server.demo.week import demo_events
from tests.support.builders import (
    STREAMING,
    checking,
    drop,
    flow,
    instant,
    owned,
    query,
    renamed,
    run,
    schema,
    table,
)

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


def findings(graph, name="c", **query):
    """The nights are long past, and that no event has come since is a finding of its own."""
    listed = graph.answer("why", name, **query)["findings"]
    return [each for each in listed if each["kind"] != "no_events" or "as_of" in query]


def brief(listed):
    return [(each["kind"], each["dataset"] and each["dataset"]["name"]) for each in listed]


def found(graph, name="c", **query):
    return brief(findings(graph, name, **query))


def checks(success):
    return checking("test_a", "a", {"assertion": "not_null", "column": "id", "success": success})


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
    reply = graph.answer("why", "c", as_of=instant(LAST + 1000))
    assert (reply["findings"], reply["checked"]) == ([], 4)
    assert [each["name"] for each in reply["unwatched"]] == ["source"]


@pytest.mark.parametrize(("kind", "replaced", "event", "words"), PLANTED)
def test_a_planted_cause_is_found_with_its_run_and_time(graph, kind, replaced, event, words):
    graph.send_batch(pipeline(a=[event]) if replaced else [*pipeline(), event])
    [finding] = findings(graph)
    assert (finding["kind"], finding["time"]) == (kind, event["eventTime"])
    assert finding["run"]["run_id"] == event["run"]["runId"]
    assert words in finding["message"]
    assert finding["path"][-3:] == ["a", "b", "c"]
    assert found(graph, as_of=instant(LAST - 1000)) == []
    causes = graph.answer("status")["causes"]
    assert [(c["kind"], c["message"][:12]) for c in causes if c["kind"] != "no_events"] == [
        (kind, finding["message"][:12])
    ]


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
    [cause] = findings(graph)
    assert brief([cause, *cause["effects"]]) == [("failed_run", "a"), ("row_count", "c")]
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
    assert found(graph, "reports/finance")[0] == ("failed_run", "reference/fx_rates")
    assert found(graph, "reports/finance", as_of="2026-03-06T12:00:00Z") == []


def test_what_is_still_broken_comes_before_what_has_recovered(graph):
    graph.send_batch(pipeline(a=[job("a", rows=5).completed(LAST + 109)]))
    graph.send(job("a").completed(LAST + DAY + 109), job("b").completed(LAST + DAY + 209))
    graph.send(job("c").failed(LAST + DAY + 309))
    listed = findings(graph, since=instant(LAST))
    assert brief(listed) == [("failed_run", "c"), ("row_count", "a")]
    assert [each["state"] for each in listed] == ["broken", "recovered"]


def test_a_table_stays_empty_for_longer_than_the_runs_that_are_compared(graph):
    graph.send_batch(pipeline())
    graph.send_batch(job("a", rows=0).completed(LAST + n * DAY + 109) for n in range(1, 30))
    [finding] = findings(graph, "a")
    assert (finding["kind"], finding["time"]) == ("row_count", instant(LAST + DAY + 109))
    assert ("row_count", "a") in brief(graph.answer("status")["causes"])


def test_a_killed_run_is_mended_by_its_jobs_next_success(graph):
    graph.send_batch(pipeline(a=[job("a").started(LAST + 100), job("a").completed(LAST + 150)]))
    assert found(graph) == []


def test_a_long_error_is_cut_to_its_cause_and_the_finding_names_the_owners(graph):
    error = "Traceback\n" + "  at some.Frame\n" * 500 + "Caused by: disk full"
    failed = run("make_a", ["source"], [table("a", **owned("ada"))], facets=owned("bo"))
    graph.send_batch(
        pipeline(a=[failed.failed(LAST + 109, about={"errorMessage": {"message": error}})])
    )
    [finding] = findings(graph)
    assert finding["message"] == "make_a failed: disk full"
    assert finding["owners"] == ["ada", "bo"]


@pytest.mark.parametrize(("kept", "state"), [("id", "broken"), ("total", "warning")])
def test_a_removed_column_ranks_by_whether_the_root_uses_it(graph, kept, state):
    reader = query("sum", "create table b as select sum(total) as total from a", ["a"], ["b"])
    graph.send(job("a").completed(100), reader.completed(200))
    graph.send(job("a", columns=[kept]).completed(300))
    listed = findings(graph, "b", as_of=instant(400))
    assert [e["state"] for e in listed if e["kind"] == "schema_change"] == [state]


def test_not_knowing_is_not_health(graph):
    graph.send_batch(pipeline())
    assert found(graph, as_of=instant(LAST + 4 * DAY)) == [("no_events", "c")]
    assert found(graph, "source", as_of=instant(LAST + 1000)) == [("no_writer", "source")]
    assert found(graph, as_of=instant(-DAY)) == [("did_not_exist", "c")]


def test_a_platform_that_has_stopped_is_one_finding_while_another_goes_on(graph):
    graph.send_batch(pipeline())
    other = run("other", writes=["elsewhere"]).completed(LAST + 3 * DAY)
    graph.send(other | {"job": {"namespace": "others", "name": "other"}})
    [cause] = findings(graph, as_of=instant(LAST + 3 * DAY))
    assert (cause["kind"], cause["state"]) == ("no_events", "broken")
    assert brief(cause["effects"]) == [("late", name) for name in "abc"]


def test_a_job_and_the_end_of_a_name_are_names_too(graph):
    failed = run("dag.load", ["raw.x"], ["shop.mart.fct_orders", "shop.mart.other"]).failed(5)
    graph.send(failed, flow("raw.x", "shop.old.other"))
    for name in ("dag.load", "load", "fct_orders", "mart.other"):
        assert found(graph, name)[0][0] == "failed_run"
    refusal = graph.client.get("/api/v1/graph/why?find=other")
    assert refusal.status_code == 400
    assert "shop.mart.other" in refusal.text
    assert "shop.old.other" in refusal.text


def test_an_unknown_parameter_is_reported(graph):
    graph.send(flow("a", "b"))
    reply = graph.client.get("/api/v1/graph/impact?find=a&colum=x").json
    assert reply["warnings"] == ["colum: unknown, and ignored. Did you mean `column`?"]
    assert "warnings" not in graph.client.get("/api/v1/graph/impact?find=a").json


def test_a_table_that_is_written_in_a_burst_each_night_is_not_late_by_day(graph):
    def morning_after(*nights):
        graph.send_batch(job("a").completed(night * DAY + n) for night in nights for n in range(12))
        graph.send(flow("x", "y", at=nights[-1] * DAY + DAY // 2))
        return found(graph, "a"), brief(
            graph.answer("status", as_of=instant(nights[-1] * DAY + DAY // 2))["causes"]
        )

    assert morning_after(0) == morning_after(1, 2) == ([], [])
    graph.send(flow("x", "y", at=5 * DAY))
    assert found(graph, "a") == [("late", "a")]


def test_a_quiet_day_after_a_failure_is_no_silence(graph):
    graph.send_batch(pipeline(a=[job("a").failed(LAST + 109)]))
    assert found(graph, as_of=instant(LAST + DAY - 1000)) == [("failed_run", "a")]
