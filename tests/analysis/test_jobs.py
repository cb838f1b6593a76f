"""Jobs, runs, and the lists that lead to them."""

from tests.support.builders import NAMESPACE, flow, instant, owned, query, run, table
from tests.support.graph import label

ERROR = {"errorMessage": {"message": "disk full"}}


def a_dag(graph):
    dag = run("nightly", run_id="dag")
    task = run("nightly.load", about={"parent": dag.link}, run_id="task")
    sql = "insert into b select * from a"
    spark = query("spark.write", sql, ["a"], ["b"], about={"parent": task.link}, run_id="spark")
    graph.send(run("fill", writes=["a"], run_id="fill").completed(at=1), dag.started(at=2))
    graph.send(task.started(at=3), spark.started(at=4), spark.completed(at=64))
    graph.send(task.failed(at=70, about=ERROR), run("export", ["b"]).completed(at=80))


def test_a_job_has_its_runs_its_datasets_and_the_jobs_around_it(graph):
    a_dag(graph)
    job = graph.answer("job", "write")
    assert (job["sql"], job["total"]) == ("insert into b select * from a", 1)
    assert [[label(each) for each in job[side]] for side in ("inputs", "outputs")] == [["a"], ["b"]]
    assert [(each["state"], each["seconds"]) for each in job["runs"]] == [("COMPLETE", 60)]
    assert [each["job"]["name"] for each in job["latest"]["parents"]] == ["nightly", "nightly.load"]
    below = graph.answer("job", "nightly")["latest"]["children"]
    assert [(each["level"], each["run_id"], each["error"]) for each in below] == [
        (1, "task", "disk full"),
        (2, "spark", None),
    ]


def test_a_run_has_the_versions_that_it_read_and_wrote(graph):
    a_dag(graph)
    graph.send(run("fill", writes=["a"]).completed(at=90))
    shown = graph.answer("run", run_id="spark")
    versions = [(d["name"], d["version"]["run_id"]) for d in shown["inputs"] + shown["outputs"]]
    assert versions == [("a", "fill"), ("b", "spark")]
    assert graph.client.get("/api/v1/graph/run?run_id=none").status_code == 404


def test_jobs_are_listed_by_state_and_name_with_their_count(graph):
    a_dag(graph)
    assert graph.answer("jobs", state="FAIL")["jobs"] == [
        {
            "namespace": "jobs",
            "name": "nightly.load",
            "state": "FAIL",
            "time": instant(70),
            "silent": False,
        }
    ]
    page = graph.answer("jobs", q="NIGHT", limit=1, offset=1)
    assert ([each["name"] for each in page["jobs"]], page["total"]) == (["nightly"], 2)


def test_the_graph_can_have_the_jobs_at_its_ends_and_their_parents(graph):
    a_dag(graph)
    assert "end_jobs" not in graph.lineage("b")
    reply = graph.lineage("b", include_jobs=True, include_parents=True)
    assert [(j["name"], j["reads"]) for j in reply["end_jobs"]] == [
        ("export", True),
        ("fill", False),
    ]
    assert [(j["name"], j["root"]["name"]) for j in reply["parents"]] == [
        ("spark.write", "nightly")
    ]


def test_datasets_are_browsed_by_folder_owner_and_tag_and_one_search_finds_all(graph):
    mart = table("dwh.mart.sales", **owned("sales-team"), tags={"tags": [{"key": "for sales"}]})
    lake = table("sales/2024.v1/orders.csv", "s3://lake")
    graph.send(run("load_sales", ["dwh.raw.a", "dwh.raw.b", lake], [mart]).completed(at=1))

    def groups(kind, **filters):
        return {each["name"]: each["count"] for each in graph.answer("datasets", **filters)[kind]}

    assert groups("namespaces") == {NAMESPACE: 3, "s3://lake": 1}
    assert groups("folders") == {"dwh.": 3, "sales/": 1}
    assert groups("folders", folder="dwh.") == {"dwh.mart.": 1, "dwh.raw.": 2}
    assert groups("owners", tag="for sales") == {"sales-team": 1}
    page = graph.answer("datasets", namespace=NAMESPACE, limit=1, offset=2)
    assert (label(page["datasets"][0]), page["total"]) == ("dwh.raw.b", 3)
    found = graph.answer("search", q="sales", limit=1)
    assert (found["total"], found["owners"], found["tags"]) == (2, ["sales-team"], ["for sales"])
    assert [each["name"] for each in found["jobs"]] == ["load_sales"]
    assert graph.answer("search", q="sales", offset=1)["datasets"] != found["datasets"]


def test_trouble_upstream_is_told_however_far_away(graph):
    graph.send_batch([*(flow(f"t{n}", f"t{n + 1}") for n in range(30)), flow("x", "y")])
    graph.send(run("load", writes=["t0"]).failed(at=2))
    keys = [graph.dataset(name)["key"] for name in ("t30", "y")]
    [found] = graph.client.post("/api/v1/graph/trouble", json={"keys": keys}).json["datasets"]
    assert (found["key"], found["causes"][0]["dataset"]["name"]) == (keys[0], "t0")


def test_an_overview_keeps_a_failure_that_later_writes_have_pushed_out(graph):
    graph.send(run("a", writes=["t"]).failed(at=1, about=ERROR))
    graph.send_batch(run("b", writes=["t"]).completed(at=2 + n) for n in range(40))
    assert [each["error"] for each in graph.answer("overview", "t")["failures"]] == ["disk full"]
