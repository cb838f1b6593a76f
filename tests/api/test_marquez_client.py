"""The stock `marquez-python` client's read calls."""

import pytest
from marquez_client import MarquezClient
from marquez_client.errors import APIError

from tests.support.builders import NAMESPACE, derived, run, schema, table

pytestmark = pytest.mark.extended

LAKE, ORDERS = "abfss://box@acct.dfs.core.windows.net", "raw/100% orders"
JOBS, JOB = "spark://host/team", "load/revenue"
LOAD = run(JOB)


@pytest.fixture
def client(server, graph, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    facets = {"dataSource": {"name": LAKE, "uri": LAKE}, "tags": {"tags": [{"key": "pii"}]}}
    orders = table(ORDERS, LAKE, schema=schema("net"), **facets)
    revenue = derived("revenue", total=[{"namespace": LAKE, "name": ORDERS, "field": "net"}])
    events = LOAD.started(at=1, reads=[orders]), LOAD.completed(at=3, writes=[revenue])
    graph.send(*(event | {"job": {"namespace": JOBS, "name": JOB}} for event in events))
    return MarquezClient(server.url)


def names(listed):
    return [each["name"] for each in listed]


def test_namespaces_sources_and_tags(client):
    assert names(client.list_namespaces()["namespaces"]) == [LAKE, NAMESPACE, JOBS]
    assert names(client.list_namespaces(limit=1, offset=1)["namespaces"]) == [NAMESPACE]
    assert client.get_namespace(LAKE)["name"] == LAKE
    assert names(client.list_sources()["sources"]) == [LAKE, "default"]
    assert client.get_source(LAKE)["connectionUrl"] == LAKE
    assert names(client.list_tags()["tags"]) == ["pii"]


def test_datasets_and_versions(client):
    orders = client.get_dataset(LAKE, ORDERS)
    assert names(orders["fields"]) == ["net"]
    assert client.list_datasets(LAKE) == {"datasets": [orders], "totalCount": 1}
    [version] = client.list_dataset_versions(NAMESPACE, "revenue")["versions"]
    assert version["createdByRun"]["id"] == LOAD.id
    assert client.get_dataset_version(NAMESPACE, "revenue", version["version"]) == version
    with pytest.raises(APIError):
        client.get_dataset(LAKE, "none")


def test_jobs_runs_and_events(client):
    job, found = client.get_job(JOBS, JOB), client.get_job_run(LOAD.id)
    assert job["inputs"] == [{"namespace": LAKE, "name": ORDERS}]
    assert client.list_jobs(JOBS)["jobs"] == [job]
    assert (found["state"], found["durationMs"]) == ("COMPLETED", 2000)
    assert client.list_job_runs(JOBS, JOB)["runs"] == [found] == [job["latestRun"]]
    assert [event["eventType"] for event in client.list_events()["events"]] == ["COMPLETE", "START"]
    assert client.list_events(JOBS) == client.list_events()


def test_column_lineage(client):
    both = [f"datasetField:{LAKE}:{ORDERS}:net", f"datasetField:{NAMESPACE}:revenue:total"]
    version = client.get_dataset(NAMESPACE, "revenue")["currentVersion"]
    job_version = client.get_job(JOBS, JOB)["currentVersion"]
    for found in (
        client.get_column_lineage_by_dataset(NAMESPACE, "revenue"),
        client.get_column_lineage_by_dataset(NAMESPACE, "revenue", version=version),
        client.get_column_lineage_by_dataset_field(LAKE, ORDERS, "net", with_downstream=True),
        client.get_column_lineage_by_job(JOBS, JOB, depth=1),
        client.get_column_lineage_by_job(JOBS, JOB, version=job_version),
    ):
        assert [node["id"].partition("#")[0] for node in found["graph"]] == both
