"""The calls that Marquez's web UI and its Java client make, spelled as in their source."""

import pytest

from lineage_backend.core.times import SECOND, now, parse_time
from tests.support.builders import having, instant, job_event, run

NOW = (now() - parse_time(instant(0))) // SECOND
DATASET = "/api/v1/namespaces/postgres%3A%2F%2Fdb%3A5432/datasets/b"
JOB = "/api/v1/namespaces/jobs/jobs/load"


@pytest.fixture
def call(graph):
    graph.send(run("load", ["a"], [having("b", "id")]).completed(NOW - 3 * 86_400))
    graph.send(run("load", ["c"], ["b"]).failed(NOW - 1), job_event("idle", at=NOW - 1))

    def called(path, method="GET", **body):
        reply = graph.client.open(path, method=method, json=body or None)
        assert reply.status_code == 200, reply.text
        return reply.json

    return called


def test_the_dashboard(call):
    day, week = (
        call(f"/api/v1/stats/lineage-events?period={p}&timezone=Asia/Kolkata")
        for p in ("DAY", "WEEK")
    )
    assert [
        (len(p), sum(i["start"] for i in p), sum(i["fail"] for i in p)) for p in (day, week)
    ] == [(24, 1, 1), (7, 2, 1)]
    assert week[0]["startInterval"].endswith("T18:30:00Z")
    for kind, last in (("jobs", 2), ("datasets", 3), ("sources", 1)):
        totals = call(f"/api/v1/stats/{kind}?period=WEEK&timezone=UTC")
        assert (totals[0]["count"], totals[-1]["count"]) == (0, last)
    runs = {
        job["name"]: job["latestRuns"] for job in call("/api/v1/jobs?limit=10&offset=0")["jobs"]
    }
    assert (runs["idle"], len(runs["load"])) == (None, 2)


def test_tags_are_defined_added_and_removed(call):
    call("/api/v1/tags/gold", "PUT", description="Trusted")
    for path in (DATASET, JOB):
        assert call(f"{path}/tags/gold", "POST")["tags"] == call(path)["tags"] == ["gold"]
        assert call(f"{path}/tags/gold", "DELETE")["tags"] == []
    assert call(f"{DATASET}/fields/id/tags/PII", "POST")["fields"][0]["tags"] == ["PII"]
    assert call("/api/v1/tags")["tags"] == [
        {"name": "PII", "description": None},
        {"name": "gold", "description": "Trusted"},
    ]


def test_both_searches(call):
    assert call("/api/v1/search?q=loa&sort=NAME&limit=100&filter=JOB")["totalCount"] == 1
    jobs, datasets = call("/api/v2beta/search/jobs?q=loa"), call("/api/v2beta/search/datasets?q=id")
    assert [(hit["name"], hit["eventType"]) for hit in jobs["hits"]] == [("load", "FAIL")]
    assert datasets["hits"][0]["facets"]["schema"]["fields"] == [{"name": "id"}]
    assert len(jobs["highlights"]) == len(datasets["highlights"]) == 1


def test_a_job_has_a_version_for_each_set_of_datasets(call):
    new, old = call(f"{JOB}/versions")["versions"]
    assert [[each["name"] for each in version["inputs"]] for version in (new, old)] == [
        ["c"],
        ["a"],
    ]
    assert call(f"{JOB}/versions/{old['version']}") == old
