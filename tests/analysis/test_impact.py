"""`impact` and `path`."""

from tests.support import amundsen as rows
from tests.support.builders import derived, drop, field, flow, instant, run, table
from tests.support.graph import label


def affected(graph, name, **query):
    listed = graph.answer("impact", name, **query)["affected"]
    return {(each["kind"], label(each)): each for each in listed}


def verdicts(graph, name, **query):
    return {k: (v["certain"], v["distance"]) for k, v in affected(graph, name, **query).items()}


def test_a_table_affects_all_that_lies_downstream(graph, amundsen):
    owned = {"ownership": {"owners": [{"name": "ada"}]}}
    graph.send(
        flow("s.before", "s.a"),
        run("make_b", ["s.a"], [table("s.b", **owned)], facets=owned).completed(at=2),
        run("export", ["s.b"]).completed(at=7),
    )
    board = "Dashboard", "mode_dashboard://gold.sales/weekly"
    link = rows.link(board, "DASHBOARD_WITH_TABLE/TABLE_OF_DASHBOARD", ("Table", rows.key("b")))
    amundsen.load([rows.node(*board, name="Weekly"), link])
    shown = {
        name: (each["distance"], each["owners"], each["last_used"], each["path"])
        for name, each in affected(graph, "s.a").items()
    }
    assert shown == {
        ("dataset", "s.b"): (1, ["ada"], instant(7), ["s.a", "s.b"]),
        ("job", "make_b"): (1, ["ada"], instant(2), ["s.a", "make_b"]),
        ("job", "export"): (2, [], instant(7), ["s.a", "s.b", "export"]),
        ("dashboard", "Weekly"): (2, [], None, ["s.a", "s.b", "Weekly"]),
    }


def test_a_column_counts_indirect_uses_and_doubts_tables_with_no_column_lineage(graph):
    graph.send(
        run("copy", ["a"], [derived("copied", x=["a.x"], y=["a.y"])]).completed(at=1),
        run("filter", ["a"], [derived("filtered", filters=["a.x"], y=["a.y"])]).completed(at=1),
        run("other", ["a"], [derived("unrelated", y=["a.y"])]).completed(at=1),
        flow("copied", "opaque"),
        run("after", ["opaque"], [derived("beyond", z=["opaque.z"])]).completed(at=1),
    )
    assert verdicts(graph, "a", column="x") == {
        ("dataset", "copied"): (True, 1),
        ("column", "copied.x"): (True, 1),
        ("job", "copy"): (True, 1),
        ("dataset", "filtered"): (True, 1),
        ("column", "filtered.y"): (True, 1),
        ("job", "filter"): (True, 1),
        ("dataset", "opaque"): (False, 2),
        ("job", "copied>opaque"): (False, 2),
        ("dataset", "beyond"): (False, 3),
        ("job", "after"): (False, 3),
    }


def test_impact_crosses_deleted_tables_and_cycles_and_says_when_it_was_cut(graph):
    graph.send(flow("a", "tmp"), flow("tmp", "b"), flow("b", "a"), drop("tmp", at=5))
    assert [k for k in verdicts(graph, "a") if k[0] == "dataset"] == [("dataset", "b")]
    assert verdicts(graph, "a")["dataset", "b"] == (True, 1)
    assert graph.answer("impact", "a", limit=1)["truncated"]


def test_a_table_reaches_columns_by_a_longer_way_round_a_cycle_and_inside_a_struct(graph):
    def job(name, reads, **columns):
        return run(name, reads, [derived(name, **columns)]).completed(at=1)

    graph.send(
        job("near", ["a"], x=["a.x"]),
        job("far", ["near"], x=["near.x"]),
        job(
            "both",
            ["a", "far", "back", "other"],
            u=["a.x"],
            v=["far.x"],
            w=["back.v"],
            z=["other.z"],
        ),
        job("back", ["both"], v=["both.v"]),
        job("last", ["both"], w=[field("both.w") | {"field": "w.inner"}], z=["both.z"]),
    )
    reached = {
        name: row["columns"]
        for (kind, name), row in affected(graph, "a").items()
        if kind == "dataset"
    }
    assert reached == {
        "near": ["x"],
        "far": ["x"],
        "both": ["u", "v", "w"],
        "back": ["v"],
        "last": ["w"],
    }


def path(graph, start, end, **query):
    reply = graph.answer("path", to=end, **{"from": start}, **query)
    assert len(reply["edges"]) == len(reply["nodes"]) - 1
    return [label(node) for node in reply["nodes"]]


def test_a_path_is_a_shortest_one_in_either_direction(graph):
    graph.send(flow("a", "b"), flow("b", "c"), flow("c", "d"), flow("b", "d", at=9), flow("a", "z"))
    assert path(graph, "a", "d") == ["a", "b", "d"]
    assert path(graph, "d", "a") == ["d", "b", "a"]
    assert path(graph, "a", "d", as_of=instant(5)) == ["a", "b", "c", "d"]
    assert path(graph, "z", "d") == ["z"]


def test_a_deleted_dataset_that_is_shown_counts_as_a_hop(graph):
    graph.send(flow("a", "b"), flow("b", "z"))
    graph.send(flow("a", "t1"), flow("t1", "t2"), flow("t2", "t3"), flow("t3", "z"))
    graph.send(*(drop(name, at=2) for name in ("t1", "t2", "t3")))
    assert path(graph, "a", "z", include_deleted=True) == ["a", "b", "z"]
    assert path(graph, "z", "a", include_deleted=True) == ["z", "b", "a"]
    assert path(graph, "a", "z") == ["a", "z"]


def test_a_path_between_columns(graph):
    graph.send(run("j", writes=[derived("b", y=["a.x"]), derived("c", z=["b.y"])]).completed(at=1))
    assert path(graph, "a", "c", from_column="x", to_column="z") == ["a.x", "b.y", "c.z"]
    assert graph.client.get("/api/v1/graph/path?from=a&to=c&to_column=z").status_code == 400
