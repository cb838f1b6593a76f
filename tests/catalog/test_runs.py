"""Runs, as an operator needs them."""

import pytest

from lineage_backend.core.times import MINUTE, format_time, now
from tests.support.builders import NAMESPACE, STREAMING, instant, run, table


def picked(reply, *names):
    return tuple(reply[name] for name in names)


def test_a_run_has_its_times_state_and_error(graph, catalog):
    nominal = {"nominalStartTime": "2026-02-28T01:00:00+01:00", "nominalEndTime": instant(0)}
    load = run("load", about={"nominalTime": nominal})
    graph.send(load.failed(at=90, about={"errorMessage": {"message": "disk full"}}))
    graph.send(load.running(at=60), load.started(at=30))
    found = catalog.run(load)
    assert picked(found, "state", "errorMessage", "silent") == ("FAILED", "disk full", False)
    assert picked(found, "startedAt", "lastHeartbeatAt", "endedAt", "durationMs") == (
        instant(30),
        instant(60),
        instant(90),
        60_000,
    )
    assert picked(found, "nominalStartTime", "nominalEndTime") == (
        "2026-02-28T00:00:00Z",
        instant(0),
    )


def test_a_run_that_only_ended_has_no_duration(graph, catalog):
    graph.send((load := run("load")).event("ABORT", at=5))
    assert picked(catalog.run(load), "state", "startedAt", "durationMs") == ("ABORTED", None, None)


@pytest.mark.parametrize(("minutes_ago", "silent"), [(55, False), (65, True)])
def test_a_run_is_silent_once_its_heartbeats_have_stopped(graph, catalog, minutes_ago, silent):
    stream, done = run("stream", facets=STREAMING), run("done")
    beat = stream.running(at=0) | {"eventTime": format_time(now() - minutes_ago * MINUTE)}
    graph.send(stream.started(at=-(10**8)), beat, done.started(at=-(10**8)), done.completed(at=1))
    assert picked(catalog.run(stream), "state", "silent") == ("RUNNING", silent)
    assert [found["id"] for found in catalog.get("jobs", "runs")["runs"]] == [stream.id]
    assert len(catalog.get("jobs", "runs", silent=True)["runs"]) == silent


def test_a_dag_stands_over_its_tasks_over_their_spark_jobs(graph, catalog):
    dag = run("dag")
    task = run("dag.task", about={"parent": dag.link})
    spark = run("app", about={"parent": task.link})
    graph.send(spark.completed(at=3))
    assert catalog.run(spark)["rootRun"]["id"] == task.id
    assert len(catalog.get("jobs", "runs", task.id, "children")["runs"]) == 1

    graph.send(task.started(at=2), dag.started(at=1))
    found = catalog.run(spark)
    assert found["parentRun"] == {"id": task.id, "job": task.link["job"]}
    assert found["rootRun"] == {"id": dag.id, "job": dag.link["job"]}
    assert picked(catalog.run(dag), "parentRun", "rootRun") == (None, None)
    assert picked(catalog.job("dag.task"), "simpleName", "parentJobName") == ("task", "dag")


def test_parents_in_a_loop_still_get_an_answer(graph, catalog):
    first, second = run("first"), run("second")
    graph.send(first.started(1, about={"parent": second.link}))
    graph.send(second.started(1, about={"parent": first.link}))
    assert catalog.run(first)["rootRun"]["id"] in (first.id, second.id)


def test_job_dependencies_are_listed(graph, catalog):
    extract = run("extract")
    upstream = [extract.link | {"dependency_type": "DIRECT_INVOCATION"}]
    load = run("load", about={"jobDependencies": {"upstream": upstream, "trigger_rule": "ALL"}})
    graph.send(load.started(at=1))
    found = catalog.run(load)["jobDependencies"]
    assert picked(found, "downstream", "triggerRule") == ([], "ALL")
    assert picked(found["upstream"][0], "job", "runId") == (extract.link["job"], extract.id)


def test_counts_and_quality_results_belong_to_the_run(graph, catalog):
    checks = {"assertions": [{"assertion": "not_null", "column": "id", "success": False}]}
    read = table("a") | {
        "inputFacets": {"dataQualityAssertions": checks, "dataQualityMetrics": {"rowCount": 7}}
    }

    def written(rows):
        return table("b") | {"outputFacets": {"outputStatistics": {"rowCount": rows, "size": 64}}}

    load = run("load")
    graph.send(
        load.completed(at=2, writes=[written(0)]),
        load.running(at=1, reads=[read], writes=[written(3)]),
    )
    graph.send(run("load", writes=[written(9)]).completed(at=3))
    found = catalog.run(load)
    assert picked(found["outputs"][0], "name", "rowCount", "bytes") == ("b", 0, 64)
    assert found["inputs"][0]["rowCount"] == 7
    assert picked(found["inputs"][0]["assertions"][0], "column", "success") == ("id", False)
    assert [version["rowCount"] for version in catalog.versions("b")] == [9, 0]


def test_a_run_read_the_versions_that_stood_when_it_began(graph, catalog):
    fill, refill, load = (
        run("fill", writes=["a"]),
        run("fill", writes=["a"]),
        run("load", ["a", "raw"], ["b"]),
    )
    report = run("report", ["b"])
    graph.send(report.completed(at=9), load.completed(at=5), refill.completed(at=4))
    graph.send(load.started(at=3), fill.completed(at=2))
    _, first = (version["version"] for version in catalog.versions("a"))
    found = catalog.run(load)
    assert [use["version"] for use in found["inputs"]] == [first, None]
    assert found["outputs"][0]["version"] == catalog.dataset("b")["currentVersion"]
    for use in found["inputDatasetVersions"]:
        name, version = picked(use["datasetVersionId"], "name", "version")
        assert (
            catalog.get("namespaces", NAMESPACE, "datasets", name, "versions", version)["name"]
            == name
        )

    def upstream(**query):
        runs = catalog.get("runlineage", "upstream", runId=report.id, **query)["runs"]
        return [(r["run"]["id"], [i["producedByRunId"] for i in r["inputs"]]) for r in runs]

    assert upstream() == [(report.id, [load.id]), (load.id, [fill.id, None]), (fill.id, [])]
    assert upstream(depth=1) == upstream()[:2]


def test_a_failed_run_wrote_no_version(graph, catalog):
    graph.send((load := run("load", writes=["b"])).failed(at=1))
    assert catalog.run(load)["outputDatasetVersions"] == []
    assert catalog.run(load)["outputs"][0]["version"] is None


def test_a_runs_facets_are_its_own_latest_of_each_name(graph, catalog):
    load = run("load", run_id="Nightly/2026 #1")
    graph.send(load.completed(at=2, about={"x": {"n": 2}}, facets={"sql": {"query": "old"}}))
    graph.send(load.started(at=1, about={"x": {"n": 1}, "y": {"n": 1}}))
    graph.send(run("load", facets={"sql": {"query": "new"}}).started(at=3))
    facets = {
        kind: catalog.get("jobs", "runs", load.id, "facets", type=kind) for kind in ("run", "JOB")
    }
    assert facets["run"]["facets"] == {"x": {"n": 2}, "y": {"n": 1}}
    assert facets["JOB"]["facets"] == {"sql": {"query": "old"}}


@pytest.mark.parametrize("facet", ["nominalTime", "errorMessage", "jobDependencies", "parent"])
def test_a_malformed_run_facet_warns_and_is_still_returned(graph, catalog, facet):
    malformed = dict.fromkeys(["nominalStartTime", "message", "upstream", "run"], 5)
    load = run("load", about={facet: malformed})
    [warning] = graph.send(load.started(at=1))
    assert warning.startswith(f"run.facets.{facet}: skipped")
    assert catalog.run(load)["facets"] == {facet: malformed}
