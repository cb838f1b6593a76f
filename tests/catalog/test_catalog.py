"""Datasets and jobs with their facets, and the lists of Marquez's API."""

import json

import pytest

from tests.support.builders import (
    NAMESPACE,
    dataset_event,
    flow,
    instant,
    job_event,
    run,
    schema,
    table,
)

DESCRIBING = {
    "documentation": {"description": "All of it"},
    "ownership": {"owners": [{"name": "team:sales", "type": "MAINTAINER"}]},
    "tags": {"tags": [{"key": "tier", "value": "1"}, {"key": "gold", "value": "true"}]},
}


def names(listed):
    return [each["name"] for each in listed]


def test_a_dataset_has_its_latest_facets(graph, catalog):
    nested = {"name": "to", "type": "struct", "fields": [{"name": "city", "description": "Where"}]}
    source = {"name": "shop", "uri": "postgresql://db:5432/shop"}
    graph.send(dataset_event(table("t", **DESCRIBING, dataSource=source), at=2))
    older = table("t", documentation={"description": "Old"}, schema={"fields": [nested]})
    graph.send(run("load", [older]).completed(at=1))
    found = catalog.dataset("t")
    assert (found["description"], found["tags"]) == ("All of it", ["gold", "tier=1"])
    assert found["owners"] == DESCRIBING["ownership"]["owners"]
    assert [(f["name"], f["type"], f["description"]) for f in found["fields"]] == [
        ("to", "struct", None),
        ("to.city", None, "Where"),
    ]
    assert (found["createdAt"], found["updatedAt"]) == (instant(1), instant(2))
    shop = catalog.get("sources", found["sourceName"])
    assert (shop["type"], shop["connectionUrl"]) == ("POSTGRESQL", source["uri"])
    assert names(catalog.get("tags")["tags"]) == ["gold", "tier=1"]


def test_a_write_updates_a_dataset_that_only_its_start_named(graph, catalog):
    load = run("load")
    graph.send(load.started(at=1, writes=["t"]), load.completed(at=9))
    assert catalog.dataset("t")["updatedAt"] == catalog.dataset("t")["lastModifiedAt"] == instant(9)
    assert names(catalog.get("search", q="t", after=instant(5))["results"]) == ["t"]


def test_a_column_has_its_own_tags(graph, catalog):
    tags = {"tags": [{"key": "pii", "value": "true", "field": "EMAIL"}]}
    graph.send(dataset_event(table("t", schema=schema("id", "email"), tags=tags), at=1))
    found = catalog.dataset("t")
    assert (found["tags"], [field["tags"] for field in found["fields"]]) == ([], [[], ["pii"]])


def test_a_job_has_its_latest_facets_and_todays_datasets(graph, catalog):
    facets = DESCRIBING | {"sql": {"query": "select 1"}, "sourceCodeLocation": {"url": "git://x"}}
    graph.send(run("load", ["old"], ["t"], facets=facets).completed(at=1))
    before = catalog.job("load")["currentVersion"]
    graph.send(run("load", ["new"], ["t"]).completed(at=2), run("load", ["more"]).failed(at=3))
    job = catalog.job("load")
    assert (job["description"], job["sql"], job["location"]) == ("All of it", "select 1", "git://x")
    assert (job["tags"], names(job["owners"])) == (["gold", "tier=1"], ["team:sales"])
    assert (names(job["inputs"]), names(job["outputs"])) == (["more", "new"], ["t"])
    assert [found["state"] for found in job["latestRuns"]] == ["FAILED", "COMPLETED", "COMPLETED"]
    assert job["currentVersion"] != before


def test_a_deleted_facet_is_gone_until_it_is_sent_again(graph, catalog):
    def described(at, **facet):
        facets = {"documentation": facet}
        return job_event("load", [table("t", **facets)], at=at, facets=facets)

    graph.send(described(2, _deleted=True), described(1, description="First"))
    assert catalog.dataset("t")["facets"] == catalog.job("load")["facets"] == {}
    graph.send(described(3, description="Again"))
    assert catalog.dataset("t")["description"] == catalog.job("load")["description"] == "Again"


def test_each_version_keeps_its_schema(graph, catalog):
    for at, columns in enumerate([["id"], ["id", "total"], ["total"]]):
        graph.send(run("load", writes=[table("t", schema=schema(*columns))]).completed(at))
    versions = catalog.versions("t")
    assert [names(version["fields"]) for version in versions] == [
        ["total"],
        ["id", "total"],
        ["id"],
    ]
    assert names(catalog.dataset("t")["fields"]) == ["total"]
    one = catalog.get("namespaces", NAMESPACE, "datasets", "t", "versions", versions[1]["version"])
    assert one == versions[1]


def test_unknown_facets_and_newer_versions_come_back_as_they_came(graph, catalog):
    facets = {
        "acme_cost": {"_schemaURL": "urn:acme:1", "eur": 10**30, "deep": [{"é": None}, 0.1]},
        "schema": {"_schemaURL": "urn:9-0-0", "fields": [{"name": "id", "unit": "m"}], "new": 1},
    }
    load = run("load", writes=[table("t", **facets)], facets=facets, about=facets)
    assert graph.send(load.completed(at=1)) == []
    found = catalog.dataset("t"), catalog.versions("t")[0], catalog.job("load"), catalog.run(load)
    assert [each["facets"] for each in found] == [facets] * 4


@pytest.mark.parametrize(
    "odd", ['"\\ud83d"', "NaN", "1e999", "[" * 390 + "]" * 390, '{"a": {"b": 1}}', "true", "-1e20"]
)
def test_no_value_in_a_facet_breaks_a_reply(graph, catalog, odd):
    stated = dict.fromkeys(["rowCount", "description", "query", "processingType", "uri"], "ODD")
    facets = dict.fromkeys(
        ["outputStatistics", "documentation", "sql", "jobType", "dataSource"], stated
    )
    facets["schema"] = {"fields": [{"name": "id", "type": "ODD", "description": "ODD"}]}
    event = run("load", ["a"], [table("t", **facets)], facets=facets, about=facets).completed(at=1)
    reply = graph.client.post("/api/v1/lineage", data=json.dumps(event).replace('"ODD"', odd))
    assert reply.status_code == 200
    assert catalog.every_answer()


@pytest.mark.parametrize(
    ("namespace", "name"),
    [
        ("abfss://box@acct.dfs.core.windows.net", "raw/orders/versions"),
        ("kafka://a:9092,b:9092/x/datasets/y", "100% a%2Fb?#"),
        ("arn:aws:glue:eu:1", "table/db/größe: 1"),
    ],
)
def test_names_may_hold_any_character(graph, catalog, namespace, name):
    event = run("load", ["a"], [table(name, namespace, schema=schema("x:y"))]).completed(at=1)
    graph.send(event | {"job": {"namespace": namespace, "name": name}})
    assert catalog.get("namespaces", namespace)["name"] == namespace
    assert catalog.dataset(name, namespace)["name"] == catalog.job(name, namespace)["name"] == name
    for hit in catalog.get("search", q=name)["results"]:
        assert len(catalog.get("lineage", nodeId=hit["nodeId"])["graph"]) == 3
    assert (
        catalog.get("column-lineage", nodeId=f"datasetField:{namespace}:{name}:x:y")["graph"] == []
    )
    assert catalog.delete_dataset(name, namespace)["deleted"]


@pytest.mark.parametrize(
    ("parts", "field", "total"),
    [
        (["namespaces"], "namespaces", None),
        (["sources"], "sources", None),
        (["tags"], "tags", None),
        (["jobs"], "jobs", 8),
        (["jobs", "runs"], "runs", None),
        (["jobs", "runs", "dag", "children"], "runs", None),
        (["namespaces", "jobs", "jobs"], "jobs", 8),
        (["namespaces", "jobs", "jobs", "load", "runs"], "runs", 7),
        (["namespaces", NAMESPACE, "datasets"], "datasets", 8),
        (["namespaces", NAMESPACE, "datasets", "t", "versions"], "versions", 7),
        (["events", "lineage"], "events", 14),
        (["events", "jobs"], "events", 14),
        (["search"], "results", None),
    ],
)
def test_pages_add_up_to_the_whole_list_even_where_times_tie(graph, catalog, parts, field, total):
    for n in range(7):
        facets = {"tags": {"tags": [{"key": f"tag{n}"}]}, "dataSource": {"name": f"source{n}"}}
        reads, about = (
            [f"t{n}", table("x", f"space{n}", **facets)],
            {"parent": run("dag", run_id="dag").link},
        )
        graph.send(run("load", reads, ["t"]).completed(n % 2), run(f"j{n}", about=about).started(1))
    whole = catalog.get(*parts, q="t")
    pages = [catalog.get(*parts, q="t", limit=3, offset=offset) for offset in range(0, 18, 3)]
    assert len(whole[field]) >= 7
    assert [item for page in pages for item in page[field]] == whole[field]
    if total:
        assert {page["totalCount"] for page in pages} == {total} == {len(whole[field])}


def test_jobs_are_filtered_by_their_last_state(graph, catalog):
    graph.send(run("bad").failed(1), run("good").completed(2), job_event("view", at=3))
    found = catalog.get("jobs", lastRunStates=["FAILED", "NEW"])
    assert (names(found["jobs"]), found["totalCount"]) == (["view", "bad"], 2)


def test_search_takes_text_as_text_and_has_marquezs_filters(graph, catalog):
    graph.send(flow("Orders", "100%_orders", at=1), flow("z_orders", "x", at=2 * 86400))

    def found(**query):
        return names(catalog.get("search", **{"q": "ORDERS"} | query)["results"])

    assert found(filter="dataset") == ["100%_orders", "orders", "z_orders"]
    assert found(filter="DATASET", sort="UPDATE_AT", limit=1) == ["z_orders"]
    assert found(namespace="jobs", before="2026-03-02") == ["Orders>100%_orders"]
    assert found(namespace="postgresql://db", after="2026-03-02") == ["z_orders"]
    assert found(q="%_", filter="dataset") == ["100%_orders"]
    assert found(q=".*") == found(q="' OR 1=1 //") == []


def test_events_are_listed_in_a_window_of_time(graph, catalog):
    graph.send_batch(events := [flow("a", "b", at) for at in range(5)])
    found = catalog.get("events", "lineage", after=instant(1), before=instant(4), limit=2)
    assert found == {"events": [events[3], events[2]], "totalCount": 3}
    unescaped = "/api/v1/events/lineage?sortDirection=ASC&after=2026-03-01T01:00:03+01:00"
    assert graph.client.get(unescaped).json["events"] == events[3:]


@pytest.mark.parametrize(
    ("url", "status", "cause"),
    [
        ("namespaces/nowhere", 404, "namespace: there is none called 'nowhere'"),
        ("namespaces/nowhere/jobs", 404, "namespace:"),
        ("namespaces/postgres://db:5432/datasets", 404, "%2F"),
        ("namespaces/postgres:%2F%2Fdb/datasets/order", 404, "Near matches: orders"),
        ("namespaces/postgres:%2F%2Fdb/datasets/orders/versions/1", 404, "version:"),
        ("namespaces/jobs/jobs/none/runs", 404, "job:"),
        ("namespaces/%FF%00", 404, "namespace:"),
        ("sources/none", 404, "source:"),
        ("jobs/runs/none", 404, "runId:"),
        ("jobs/runs/none/children", 404, "runId:"),
        ("jobs/runs/none/facets", 400, "type:"),
        ("jobs?limit=-1", 400, "limit:"),
        ("jobs?offset=99999999999999999999", 400, "offset:"),
        ("jobs?lastRunStates=FAILED&lastRunStates=BAD", 400, "lastRunStates: Must be one of"),
        ("search?q=+", 400, "q:"),
        ("search?q=a&before=soon", 400, "before:"),
        ("lineage", 400, "nodeId:"),
        ("lineage?nodeId=table:a:b", 400, "nodeId:"),
        ("lineage?nodeId=dataset:a", 404, "nodeId:"),
        ("runlineage/upstream?runId=none", 404, "runId:"),
    ],
)
def test_a_bad_question_is_told_its_cause(graph, url, status, cause):
    graph.send(flow("a", "orders"))
    reply = graph.client.get(f"/api/v1/{url}")
    assert reply.status_code == status
    assert cause in reply.json["message"]
