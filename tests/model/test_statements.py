"""What a run, a job event and a dataset event say."""

from itertools import permutations

import pytest

from tests.support.builders import (
    SNAPSHOTS,
    STREAMING,
    dataset_event,
    declares,
    derived,
    entity,
    flow,
    instant,
    job_event,
    run,
    schema,
    table,
)
from tests.support.rules import Story


def state(graph, name="c"):
    [job] = graph.dataset(name)["writers"]
    return job["state"]


def test_a_run_is_the_union_of_its_events_in_any_order():
    load = run("load")
    events = [
        load.started(at=1, reads=["a", "b"]),
        load.running(at=2, reads=["c"]),
        load.completed(at=3, writes=["d"]),
    ]
    for order in permutations(events):
        story = Story()
        story.send(*order)
        assert story.upstream("d") == {"a", "b", "c"}


def test_column_lineage_adds_up_too(story):
    load = run("load")
    story.send(load.started(at=1, writes=[derived("c", total=["a.net"])]))
    story.send(load.running(at=2, writes=[derived("c", total=["b.tax"])]))
    story.send(load.completed(at=3, writes=["c"]))
    assert story.upstream("c", column="total") == {"a.net", "b.tax"}


def test_a_run_id_is_read_in_any_letter_case(story):
    run_id = "0195A3C2-7D10-7000-8000-3F2B6C1D9E55"
    story.send(run("load", reads=["a"], run_id=run_id).started(at=1))
    story.send(run("load", writes=["c"], run_id=run_id.lower()).completed(at=2))
    assert story.upstream("c") == {"a"}


def test_a_streaming_job_has_lineage_though_it_never_completes(story):
    story.send(run("stream", ["a"], ["c"], facets=STREAMING).started(at=1))
    assert story.upstream("c") == {"a"}
    story.send(run("stream", ["b"], ["c"], facets=STREAMING).started(at=2))
    assert story.upstream("c") == {"b"}


def test_the_latest_snapshot_that_names_a_dataset_stands_alone(graph):
    stream = run("stream", facets=SNAPSHOTS)
    graph.send(stream.started(at=1, reads=["a"], writes=["c"]))
    graph.send(stream.running(at=2, reads=["b"], writes=["c"]), stream.running(at=3))
    assert graph.upstream("c") == {"b"}
    assert graph.dataset("a")["readers"] == []


def test_a_deleted_job_type_no_longer_settles_a_run(story):
    story.send(run("load", ["a"], ["c"]).completed(at=1))
    stream = run("load", ["b"], ["c"])
    story.send(stream.started(at=2, facets=STREAMING))
    story.send(stream.running(at=3, facets={"jobType": STREAMING["jobType"] | {"_deleted": True}}))
    assert story.upstream("c") == {"a", "b"}


def test_a_run_belongs_to_the_job_of_its_earliest_event(graph):
    load = run("late name", ["a"], ["c"])
    graph.send(load.completed(at=2), load.started(at=1, job="first name"))
    assert [job["name"] for job in graph.edges("c")["a", "c"]["jobs"]] == ["first name"]
    assert [job["name"] for job in graph.dataset("a")["readers"]] == ["first name"]


def test_a_late_heartbeat_never_reopens_a_run(graph):
    load = run("load", ["a"], ["c"])
    graph.send(load.running(at=9))
    assert state(graph) == "RUNNING"
    graph.send(load.completed(at=2), load.running(at=10))
    assert state(graph) == "COMPLETE"
    assert graph.edges("c")["a", "c"]["last_seen"] == instant(2)


def test_at_one_instant_a_failure_comes_after_a_success(graph):
    load = run("load", ["a"], ["c"])
    graph.send(load.failed(at=1), load.completed(at=1))
    assert state(graph) == "FAIL"


def test_a_job_shows_its_latest_run_even_if_that_names_no_table(graph):
    graph.send(run("load").failed(at=2), run("load", ["a"], ["c"]).completed(at=1))
    assert graph.edges("c")["a", "c"]["jobs"] == [
        {"namespace": "jobs", "name": "load", "state": "FAIL"}
    ]


def test_a_run_that_ended_earlier_than_it_seemed_is_not_the_latest(graph):
    slow = run("load", ["a"], ["c"])
    graph.send(run("load").failed(at=5), slow.running(at=9), slow.completed(at=2))
    assert state(graph) == "FAIL"


def test_a_table_named_only_in_column_lineage_is_a_source(story):
    story.send(run("model", writes=[derived("c", id=["a.id"])]).completed(at=1))
    assert story.upstream("c") == {"a"}


def test_beside_explicit_lineage_no_input_feeds_an_output_that_it_does_not_list(story):
    story.send(run("load", ["a", "b"], ["c", "d"], facets=declares("c", "a")).completed(at=1))
    assert (story.upstream("c"), story.upstream("d")) == ({"a"}, set())


def test_empty_explicit_inputs_mean_none(story):
    story.send(run("load", ["a"], ["c"]).completed(at=1))
    story.send(run("load", ["a"], ["c"], facets=declares("c")).completed(at=2))
    assert story.upstream("c") == set()


def test_a_dataset_wide_field_is_an_indirect_source_of_every_column(graph):
    inputs = [entity("a", field="day"), {"type": "JOB", "namespace": "jobs", "name": "other"}]
    lineage = {"inputs": inputs, "fields": {"id": {"inputs": [entity("b", field="id")]}}}
    graph.send(dataset_event(table("c", lineage=lineage), at=1))
    assert graph.upstream("c") == {"a", "b"}
    assert graph.upstream("c", column="id") == {"b.id"}
    assert graph.upstream("c", column="id", include_indirect=True) == {"a.day", "b.id"}
    assert graph.edges("c")["a", "c"]["jobs"] == []


@pytest.mark.parametrize("on_job", [True, False])
def test_a_deleted_lineage_facet_gives_the_inputs_back(story, on_job):
    load = run("load", ["a", "b"], ["c"])
    facet = declares("c", "a")["lineage"] if on_job else {"inputs": [entity("a")]}
    for at, lineage, sources in ((1, facet, {"a"}), (2, {"_deleted": True}, {"a", "b"})):
        facets = {"lineage": lineage}
        place = {"facets": facets} if on_job else {"writes": [table("c", **facets)]}
        story.send(load.running(at=at, **place))
        assert story.upstream("c") == sources


def test_a_job_event_declares_lineage_and_a_later_one_replaces_it(graph):
    graph.send(job_event("view", ["b"], ["c"], at=2), job_event("view", ["a"], ["c"], at=1))
    assert graph.upstream("c") == {"b"}
    assert state(graph) is None


def test_two_job_events_at_one_instant_give_one_answer_in_either_order(graph, empty_store):
    events = [job_event("view", [source], ["c"], at=1) for source in "ab"]
    for order in permutations(events):
        empty_store()
        graph.send(*order)
        assert graph.upstream("c") == {"b"}


def test_a_job_with_one_side_makes_no_edge_but_is_listed(graph):
    graph.send(run("audit", reads=["a"]).completed(at=1), run("seed", writes=["a"]).failed(at=2))
    assert graph.edges("a") == {}
    listed = graph.dataset("a")
    assert [(j["name"], j["time"]) for j in listed["readers"]] == [("audit", instant(1))]
    assert [(j["name"], j["state"]) for j in listed["writers"]] == [("seed", "FAIL")]


def test_two_spellings_of_a_table_meet_in_one_node(graph):
    graph.send(
        run("load", ["a"], [table(" b ", "PostgreSQL://DB/")]).completed(at=1), flow("b", "c")
    )
    assert graph.upstream("c", depth=2) == {"a", "b"}


def test_a_column_is_shown_as_the_latest_schema_spells_it(graph):
    graph.send(dataset_event(table("a", schema=schema("Net")), at=2))
    graph.send(dataset_event(table("a", schema=schema("net")), at=1))
    graph.send(run("load", writes=[derived("c", total=["a.NET"])]).completed(at=3))
    assert graph.upstream("c", column="TOTAL") == {"a.Net"}


def test_any_named_column_exists_with_or_without_edges(graph):
    nested = {"fields": [{"name": "address", "fields": [{"name": "city"}]}]}
    graph.send(dataset_event(table("a", schema=nested), at=1))
    graph.send(run("load", writes=[derived("a", constant=[])]).completed(at=2))
    assert graph.dataset("a")["columns"] == ["address", "address.city", "constant"]
    assert graph.edges("a", column="address.city") == {}
