"""`as_of`, `since`, `include_retired` and `diff`."""

import random

import pytest

from tests.support import amundsen as rows
from tests.support.agreement import assert_agrees
from tests.support.builders import dataset_event, derived, drop, flow, instant, run, schema, table
from tests.support.graph import label
from tests.support.histories import history


@pytest.mark.parametrize("seed", range(300, 312))
def test_the_past_agrees_with_the_model(graph, seed):
    rng = random.Random(seed)
    events = history(rng, lifecycle=True)
    graph.send_batch(events)
    for event in rng.sample(events, min(2, len(events))):
        assert_agrees(graph, events, rng, as_of=event["eventTime"])


def test_an_edge_that_a_later_run_left_out_is_there_in_the_past_and_as_retired(graph):
    first, second = run("load", ["a"], ["c"]), run("load", ["b"], ["c"])
    graph.send(
        first.completed(at=10), second.failed(at=15), run("load", ["b"], ["c"]).completed(20)
    )
    assert graph.upstream("c", as_of=instant(9)) == set()
    assert graph.upstream("c", as_of=instant(10)) == {"a"}
    assert graph.edges("c", as_of=instant(15))["a", "c"]["jobs"][0]["state"] == "FAIL"
    assert graph.upstream("c") == {"b"}
    ever = graph.edges("c", include_retired=True)
    assert {ends: edge["retired"] for ends, edge in ever.items()} == {
        ("a", "c"): True,
        ("b", "c"): False,
    }


@pytest.mark.parametrize("as_of", [None, instant(99)])
def test_since_leaves_out_what_nobody_has_confirmed(graph, as_of):
    graph.send(flow("a", "c", at=10), flow("b", "c", at=20))
    assert graph.upstream("c", since=instant(10), as_of=as_of) == {"a", "b"}
    assert graph.upstream("c", since=instant(11), as_of=as_of) == {"b"}


def test_a_table_is_there_before_its_drop_and_a_job_before_it_was_deleted(graph, catalog):
    graph.send(flow("a", "tmp"), flow("tmp", "b"), drop("tmp", at=10), flow("b", "c"))
    catalog.delete_job("b>c")
    assert set(graph.edges("b")) == {("a", "b")}
    assert set(graph.edges("b", as_of=instant(5))) == {("tmp", "b"), ("b", "c")}


def test_databuilders_edges_have_no_past(graph, amundsen):
    graph.send(flow("s.a", "s.b", at=10))
    amundsen.load(rows.loaded_table(rows.key("c")), rows.feeds(rows.key("b"), rows.key("c")))
    assert [e["origins"] for e in graph.edges("s.b", as_of=instant(1)).values()] == [
        ["databuilder"]
    ]


def changes(graph, name, start, end):
    listed = graph.answer("diff", name, to=instant(end), **{"from": instant(start)})["changes"]
    return [
        (c["change"], c["source"] and label(c["source"]), label(c["target"]), c["by"]["run_id"])
        for c in listed
    ]


def load(run_id, source, column):
    output = derived("c", **{column: [f"{source}.x"]})
    output["facets"]["schema"] = schema("id", column)
    return run("load", [source], [output], run_id=run_id)


def test_diff_names_the_run_that_made_each_change(graph):
    graph.send(
        load("first", "a", "old").completed(at=10),
        load("second", "b", "new").completed(at=20),
        load("third", "b", "new").completed(at=30),
    )
    assert set(changes(graph, "c", 15, 35)) == {
        ("added", None, "c.new", "second"),
        ("removed", None, "c.old", "second"),
        ("added", "b", "c", "second"),
        ("removed", "a", "c", "second"),
        ("added", "b.x", "c.new", "second"),
        ("removed", "a.x", "c.old", "second"),
    }
    assert changes(graph, "c", 20, 35) == []
    graph.send(load("undo", "a", "old").completed(at=40))
    assert changes(graph, "c", 15, 45) == []


def test_diff_shows_a_drop_and_a_new_type_from_a_dataset_event(graph):
    def typed(kind, at):
        return dataset_event(table("b", schema={"fields": [{"name": "id", "type": kind}]}), at=at)

    dropping = drop("a", at=30)
    graph.send(flow("a", "b"), typed("int", 5), typed("text", 20), dropping)
    assert changes(graph, "b", 10, 40) == [
        ("retyped", None, "b.id", None),
        ("removed", None, "a", dropping["run"]["runId"]),
    ]


def test_diff_refuses_a_span_that_ends_before_it_starts(graph):
    graph.send(flow("a", "b"))
    reply = graph.client.get("/api/v1/graph/diff?find=a&from=2026-03-02&to=2026-03-01")
    assert (reply.status_code, reply.json["message"][:5]) == (400, "from:")


def test_the_overview_of_a_past_date_has_the_schema_and_runs_of_then(graph):
    graph.send(load("first", "a", "old").completed(at=10), load("second", "b", "new").completed(20))
    then = graph.answer("overview", "c", as_of=instant(15))
    assert [column["name"] for column in then["columns"]] == ["id", "old"]
    assert [each["by"]["run_id"] for each in then["runs"]] == ["first"]
    assert [each["by"]["run_id"] for each in graph.answer("overview", "c")["versions"]] == [
        "second",
        "first",
    ]


def test_diff_shows_a_column_that_a_direct_input_lost_or_retyped(graph):
    def source(at, **types):
        fields = [{"name": name, "type": kind} for name, kind in types.items()]
        return run("fill", writes=[table("a", schema={"fields": fields})], run_id=f"at {at}")

    graph.send(source(1, id="int", total="int").completed(at=1), flow("a", "b", at=2))
    graph.send(source(20, id="text").completed(at=20))
    assert changes(graph, "b", 10, 30) == [
        ("retyped", None, "a.id", "at 20"),
        ("removed", None, "a.total", "at 20"),
    ]
