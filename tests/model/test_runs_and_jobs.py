"""Runs as producers mean them: siblings, partial runs, and jobs with several names."""

import json
from itertools import permutations

from tests.support.builders import derived, entity, instant, run, schema, table

JOB = {"type": "JOB"}


def append(source, parent):
    about = {"parent": run("application", run_id=parent).link}
    return run("insert", [source], [derived("t", id=[f"{source}.id"])], about=about)


def lineage(*entries):
    return {"lineage": {"entries": list(entries)}}


def test_runs_under_one_parent_add_up_in_any_order(graph, empty_store):
    steps = [("old", "monday"), ("eu", "tuesday"), ("us", "tuesday")]
    events = [append(*step).completed(at) for at, step in enumerate(steps)]
    for order in permutations(events):
        empty_store()
        for event in order:
            graph.send(event), graph.exported()
        assert (graph.upstream("t"), graph.upstream("t", column="id")) == (
            {"eu", "us"},
            {"eu.id", "us.id"},
        )
    assert graph.upstream("t", as_of=instant(1)) == {"eu"}
    assert graph.upstream("t", as_of=instant(2)) == {"eu", "us"}


def test_when_the_first_sibling_turns_out_to_have_failed_the_next_replaces_the_edges(graph):
    first = append("eu", "tuesday")
    graph.send(
        append("old", "monday").completed(0),
        first.completed(1),
        append("us", "tuesday").completed(2),
    )
    assert graph.upstream("t") == {"eu", "us"}
    graph.send(first.failed(1))
    assert graph.upstream("t") == {"us"}


def test_a_prune_keeps_the_sibling_that_the_edges_start_from(graph):
    steps = [
        ("eu", "monday"),
        ("old", "monday"),
        ("eu", "tuesday"),
        ("us", "tuesday"),
        ("eu", "tuesday"),
    ]
    graph.send(*(append(*step).completed(at) for at, step in enumerate(steps)))
    graph.client.post("/api/v1/prune", query_string={"before": instant(99)}).get_data()
    assert instant(2) in [json.loads(text)["eventTime"] for text in graph.exported()]
    assert graph.upstream("t", as_of=instant(99)) == graph.upstream("t") == {"eu", "us"}


def test_a_success_with_an_extraction_error_removes_no_edge(graph):
    def load(source, failed):
        return run("load", [source], ["t"], about={"extractionError": {"failedTasks": failed}})

    graph.send(run("load", ["eu"], ["t"]).completed(at=1), load("us", 1).completed(at=2))
    assert graph.upstream("t") == {"eu", "us"}
    graph.send(load("us", 0).completed(at=3))
    assert graph.upstream("t") == {"us"}


def test_a_job_with_a_date_in_its_name_has_one_history(graph, catalog):
    graph.send(run("etl_20260301", ["a", "b"], ["t"]).completed(at=1))
    graph.send(
        run("etl_20260301").failed(at=2), run("etl_20260302", ["b", "c"], ["t"]).completed(3)
    )
    assert {ends: e["jobs"][0]["name"] for ends, e in graph.edges("t").items()} == {
        ("b", "t"): "etl_20260302",
        ("c", "t"): "etl_20260302",
    }
    assert graph.downstream("a", as_of=instant(1)) == {"t"}
    changes = graph.answer("diff", "t", **{"from": instant(1), "to": instant(3)})["changes"]
    assert {(c["change"], c["source"]["name"]) for c in changes} == {
        ("added", "c"),
        ("removed", "a"),
    }
    assert graph.answer("why", "t", as_of=instant(60))["findings"] == []
    assert [each["name"] for each in catalog.job("etl_20260301")["inputs"]] == ["b", "c"]
    assert [job["name"] for job in graph.dataset("b")["readers"]] == [
        "etl_20260301",
        "etl_20260302",
    ]

    catalog.delete_job("etl_20260301")
    assert graph.upstream("t") == {"b", "c"}
    catalog.delete_job("etl_20260302")
    assert graph.upstream("t") == set()


def test_explicit_lineage_leads_through_jobs(graph):
    other = {"type": "JOB", "namespace": "jobs", "name": "extract"}
    facets = lineage(
        other | {"inputs": [entity("a"), JOB]},
        {"type": "JOB", "namespace": "jobs", "name": "load", "inputs": [other, entity("b")]},
        entity("c", inputs=[JOB]),
    )
    graph.send(run("load", ["a", "x"], ["c", "d"], facets=facets).completed(at=1))
    assert (graph.upstream("c"), graph.upstream("d")) == ({"a", "b"}, set())


def test_what_the_facet_leaves_to_the_event_comes_from_the_event(graph):
    graph.send(run("one", ["a"], facets=lineage(entity("b", inputs=[JOB]))).completed(at=1))
    graph.send(
        run("two", ["x"], ["d"], facets=lineage(JOB | {"inputs": [entity("c")]})).completed(1)
    )
    assert (graph.upstream("b"), graph.upstream("d")) == ({"a"}, {"c"})


def test_a_source_job_whose_inputs_are_unknown_removes_no_edge(graph):
    unknown = lineage(entity("b", inputs=[JOB | {"namespace": "jobs", "name": "extract"}]))
    graph.send(run("load", ["a"], ["b"]).completed(1), run("load", facets=unknown).completed(2))
    assert graph.upstream("b") == {"a"}


def test_a_filter_alone_clears_no_other_column(graph):
    facets = lineage(entity("b", inputs=[entity("a", field="status")]))
    source, output = table("a", schema=schema("status", "total")), table("b", schema=schema("n"))
    graph.send(run("load", [source], [output], facets=facets).completed(at=1))
    assert graph.upstream("b", column="n", include_indirect=True) == {"a.status"}
    affected = graph.answer("impact", "a", column="total")["affected"]
    assert [(row["name"], row["certain"]) for row in affected if row["kind"] == "dataset"] == [
        ("b", False)
    ]


def test_airflows_tags_and_owners_reach_the_job_and_not_its_tables(graph, catalog):
    about = {
        "airflow": {
            "dag": {"tags": "['finance', 'tier:1']", "owner": "x"},
            "task": {"owner": "ada, bo"},
        },
        "tags": {
            "tags": [{"key": "team", "value": "web"}, {"key": "v", "source": "OPENLINEAGE_CLIENT"}]
        },
    }
    load = run("dag.load", ["a"], ["b"])
    graph.send(load.started(at=1, about=about), load.completed(at=2))
    job = catalog.job("dag.load")
    assert job["tags"] == ["finance", "team=web", "tier:1"]
    assert [owner["name"] for owner in job["owners"]] == ["ada", "bo"]
    assert [row["owners"] for row in graph.answer("impact", "a")["affected"]] == [[], ["ada", "bo"]]
