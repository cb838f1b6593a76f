"""Which edges stand, after several statements about one output."""

from tests.support.builders import declares, derived, field, instant, run


def test_a_job_that_stops_reading_a_table_loses_that_edge_at_its_next_success(story):
    story.send(run("load", ["a", "b"], ["c"]).completed(at=1))
    again = run("load", ["a"], ["c"])
    story.send(again.started(at=2))
    assert story.upstream("c") == {"a", "b"}
    story.send(again.completed(at=3))
    assert story.upstream("c") == {"a"}


def test_a_failed_run_adds_edges_and_removes_none(story):
    story.send(run("load", ["a"], ["c"]).completed(at=1), run("load", ["b"], ["c"]).failed(at=2))
    assert story.upstream("c") == {"a", "b"}


def test_an_old_run_that_arrives_late_changes_nothing(story):
    story.send(run("load", ["a"], ["c"]).completed(at=5))
    story.send(run("load", ["x"], ["c"]).completed(at=1), run("load", ["y"], ["c"]).failed(at=2))
    assert story.upstream("c") == {"a"}


def test_a_success_that_turns_out_to_have_failed_gives_back_what_it_removed(story):
    story.send(run("load", writes=[derived("c", id=["a.id"])]).completed(at=1))
    story.send(run("load", ["b"], ["c"]).failed(at=2))
    last = run("load", writes=[derived("c", id=["d.id"])])
    story.send(last.completed(at=3))
    assert story.upstream("c") == {"d"}
    story.send(last.failed(at=4))
    assert story.upstream("c") == {"a", "b", "d"}
    assert story.upstream("c", column="id") == {"a.id", "d.id"}


def test_a_success_that_names_no_input_removes_none(story):
    story.send(run("load", ["a"], ["c"]).completed(at=1), run("load", [], ["c"]).completed(at=2))
    assert story.upstream("c") == {"a"}


def test_two_jobs_that_write_one_table_each_keep_their_edges(graph):
    graph.send(run("one", ["a", "b"], ["c"]).completed(at=1))
    graph.send(run("two", ["b"], ["c"]).completed(at=2))
    jobs = {ends: [job["name"] for job in e["jobs"]] for ends, e in graph.edges("c").items()}
    assert jobs == {("a", "c"): ["one"], ("b", "c"): ["one", "two"]}


def test_a_job_that_stops_writing_a_table_leaves_its_edges(story):
    story.send(run("load", ["a"], ["c"]).completed(at=1), run("load", ["a"], ["d"]).completed(at=2))
    assert story.downstream("a") == {"c", "d"}


def test_runs_at_one_instant_go_by_run_id(story):
    story.send(run("load", ["b"], ["c"], run_id="2").completed(at=1))
    story.send(run("load", ["a"], ["c"], run_id="1").completed(at=1))
    assert story.upstream("c") == {"b"}


def test_an_edge_was_last_seen_by_the_last_statement_that_named_it(graph):
    graph.send(run("load", ["a", "b"], [derived("c", id=["a.id"])]).completed(at=1))
    graph.send(run("load", ["a"], ["c"]).failed(at=2))
    seen = {ends: edge["last_seen"] for ends, edge in graph.edges("c").items()}
    assert seen == {("a", "c"): instant(2), ("b", "c"): instant(1)}
    assert graph.edges("c", column="id")["a.id", "c.id"]["last_seen"] == instant(1)


def test_column_edges_follow_the_latest_success_that_carries_any(story):
    story.send(run("load", writes=[derived("c", total=["a.net"])]).completed(at=1))
    story.send(run("load", writes=[derived("c", total=["a.gross"])]).completed(at=2))
    story.send(run("load", ["a"], ["c"]).completed(at=3))
    assert story.upstream("c", column="total") == {"a.gross"}


def test_a_column_edge_shows_only_while_its_table_is_a_source(story):
    story.send(run("load", writes=[derived("c", id=["a.id", "b.id"])]).completed(at=1))
    story.send(run("load", writes=["c"], facets=declares("c", "b")).completed(at=2))
    assert story.upstream("c", column="id") == {"b.id"}
    story.send(run("load", ["a", "b"], ["c"]).completed(at=3))
    assert story.upstream("c", column="id") == {"a.id", "b.id"}


def test_indirect_edges_are_left_out_unless_asked_for(graph):
    sources = [field("a.net", "DIRECT", "INDIRECT"), field("a.region", "INDIRECT")]
    output = derived("c", filters=["a.status"], total=sources, day=[])
    graph.send(run("load", writes=[output]).completed(at=1))

    assert graph.upstream("c", column="total") == {"a.net"}
    edges = graph.edges("c", column="total", include_indirect=True)
    assert {source: edge["indirect"] for (source, _), edge in edges.items()} == {
        "a.net": False,
        "a.region": True,
        "a.status": True,
    }
    assert graph.downstream("a", column="status", include_indirect=True) == {"c.total", "c.day"}
