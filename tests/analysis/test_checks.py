"""A failing check shows in every answer, until it passes."""

import pytest

from tests.support.builders import checking, flow, instant, run

HOUR = 3600
FAILS = {"assertion": "unique", "name": "unique_id", "success": False, "actual": "3"}
PASSES = FAILS | {"success": True, "actual": "0"}
FRESH = {"assertion": "freshness", "success": True}


def failures(graph, name, **query):
    """Return the message and time of each, on which `status` and `why` must agree."""
    causes = graph.answer("status", **query)["causes"]
    findings = graph.answer("why", name, **query)["findings"]
    in_status, in_why = (
        [(each["message"], each["time"]) for each in found if each["kind"] == "failed_check"]
        for found in (causes, findings)
    )
    assert in_status == in_why
    return in_status


def test_runs_of_other_checks_do_not_hide_a_failure(graph):
    graph.send(flow("a", "b"), checking("test", "b", FAILS, FRESH).completed(at=2))
    graph.send_batch(checking("test", "b", FRESH).completed(n * HOUR) for n in range(1, 102))
    found = [("unique_id fails: it found 3.", instant(2))]
    assert failures(graph, "b") == failures(graph, "b", as_of=instant(50 * HOUR)) == found
    checks = graph.answer("checks", "b")["checks"]
    shown = [(each["name"], each["state"], each["history"][0]["actual"]) for each in checks]
    assert shown == [("freshness", "passing", None), ("unique_id", "failing", "3")]


def test_a_test_fails_also_if_only_the_start_of_its_run_names_the_table(graph):
    test, results = run("test", ["b"]), {"test": {"tests": [{"name": "sums", "status": "fail"}]}}
    graph.send(flow("a", "b"), test.completed(3, about=results, reads=[]), test.started(2))
    assert failures(graph, "b") == [("sums fails.", instant(3))]


def test_a_runs_tests_are_of_its_output_whichever_event_comes_first(graph):
    job, results = run("job", ["a"], ["b"]), {"test": {"tests": [{"name": "t", "status": "fail"}]}}
    graph.send(job.completed(2, about=results, writes=[]))
    assert [each["dataset"]["name"] for each in graph.answer("status")["causes"][:1]] == ["a"]
    graph.send(job.started(1))
    assert failures(graph, "b") == [("t fails.", instant(2))]
    assert graph.answer("checks", "a")["checks"] == []


@pytest.mark.parametrize("as_of", [None, 25 * HOUR])
def test_a_long_failure_has_its_start_also_after_it_is_mended(graph, as_of):
    results = [PASSES] * 3 + [FAILS] * 27 + [PASSES] * bool(as_of)
    graph.send_batch(checking("test", "b", r).completed(n * HOUR) for n, r in enumerate(results))
    query = {"as_of": instant(as_of)} if as_of else {}
    assert failures(graph, "b", **query) == [("unique_id fails: it found 3.", instant(3 * HOUR))]


@pytest.mark.parametrize("ending", ["runs on", "is deleted"])
def test_a_failing_check_of_a_source_goes_when_its_job_gives_it_up(graph, ending):
    graph.send(checking("test", "b", FAILS).completed(0), checking("two", "b", FRESH).completed(9))
    graph.send(checking("test", "c", FRESH).completed(7 * 24 * HOUR))
    found = [("unique_id fails: it found 3.", instant(0))]
    assert failures(graph, "b") == found
    if ending == "runs on":
        graph.send(checking("test", "c", FRESH).completed(8 * 24 * HOUR))
    else:
        assert graph.client.delete("/api/v1/namespaces/jobs/jobs/test").status_code == 200
    assert (failures(graph, "b"), failures(graph, "b", as_of=instant(HOUR))) == ([], found)
    states = [each["state"] for each in graph.answer("checks", "b")["checks"]]
    assert states == ["passing", "retired"]
