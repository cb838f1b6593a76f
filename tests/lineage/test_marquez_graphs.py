"""Marquez's graphs of jobs and of columns."""

from tests.support.builders import NAMESPACE, derived, drop, flow, run

DATASET, FIELD = f"dataset:{NAMESPACE}:", f"datasetField:{NAMESPACE}:"


def short(node):
    return node.removeprefix(DATASET).removeprefix(FIELD).removeprefix("job:jobs:").split("#")[0]


def edges(reply):
    listed = [edge for node in reply["graph"] for edge in node["outEdges"]]
    return {(short(edge["origin"]), short(edge["destination"])) for edge in listed}


def jobs(reply):
    return {short(node["id"]) for node in reply["graph"] if node["type"] == "JOB"}


def test_depth_counts_jobs_over_shared_datasets(graph, catalog):
    graph.send(flow("a", "b"), flow("b", "c"), flow("c", "d"), flow("a", "sibling"))
    near = catalog.get("lineage", nodeId=f"{DATASET}b", depth=0)
    assert edges(near) == {("a", "a>b"), ("a>b", "b")}
    assert near["graph"][1]["inEdges"] == [{"origin": "job:jobs:a>b", "destination": f"{DATASET}b"}]
    assert jobs(catalog.get("lineage", nodeId=f"{DATASET}b", depth=1)) == {
        "a>b",
        "b>c",
        "a>sibling",
    }
    assert len(jobs(catalog.get("lineage", nodeId="job:jobs:c>d"))) == 4


def test_the_job_graph_is_todays_with_deleted_datasets_flagged(graph, catalog):
    graph.send(
        *(run("load", [name], ["t"]).completed(at) for at, name in enumerate(["old", "new"]))
    )
    graph.send(drop("new", at=3))
    found = catalog.get("lineage", nodeId="job:jobs:load", depth=0)
    assert edges(found) == {("new", "load"), ("load", "t")}
    assert [node["data"].get("deleted") for node in found["graph"]] == [True, False, None]
    [alone] = catalog.get("lineage", nodeId=f"{DATASET}old")["graph"]
    assert alone["data"]["name"] == "old"


def test_column_lineage_starts_at_a_field_a_dataset_or_a_job(graph, catalog):
    graph.send(run("one", writes=[derived("b", ["a.ok"], x=["a.x"], y=["a.y"])]).completed(at=1))
    graph.send(run("two", writes=[derived("c", x=["b.x"])]).completed(at=2))

    def found(node, **query):
        return edges(catalog.get("column-lineage", nodeId=node, **query))

    assert found(f"{FIELD}c:X") == found("job:jobs:two") == {("a:x", "b:x"), ("b:x", "c:x")}
    assert found(f"{FIELD}c:x", depth=1) == {("b:x", "c:x")}
    assert found(f"{DATASET}b") == {("a:x", "b:x"), ("a:y", "b:y")}
    assert found(f"{FIELD}b:x", withDownstream="True") == found(f"{FIELD}c:x")
    assert found(f"{FIELD}b:y", includeIndirect=True) == {("a:y", "b:y"), ("a:ok", "b:y")}
    [column] = catalog.dataset("c")["columnLineage"]
    assert (column["name"], column["inputFields"][0]["dataset"]) == ("x", "b")


def test_a_version_has_the_column_lineage_of_its_day(graph, catalog):
    graph.send(run("one", writes=[derived("b", x=["old.x"])]).completed(at=1))
    graph.send(run("two", writes=[derived("c", x=["b.x"])]).completed(at=2))
    graph.send(run("one", writes=[derived("b", x=["new.x"])]).completed(at=3))
    node = f"{DATASET}c#{catalog.dataset('c')['currentVersion']}"
    assert edges(catalog.get("column-lineage", nodeId=node)) == {("old:x", "b:x"), ("b:x", "c:x")}
    assert ("new:x", "b:x") in edges(catalog.get("column-lineage", nodeId=f"{DATASET}c"))
    assert catalog.ask("column-lineage", nodeId=node, withDownstream=True).status_code == 400
