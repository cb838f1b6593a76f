"""`impact` as a gate: several names, filters, and what must not close it."""

from tests.support.builders import checking, derived, flow, having, instant, query, run
from tests.support.graph import label

DAY = 86_400


def rows(graph, name, **asked):
    return {label(each): each for each in graph.answer("impact", name, **asked)["affected"]}


def test_several_names_give_each_row_once_at_its_least_distance(graph):
    graph.send(flow("a", "b"), flow("b", "c"), flow("x", "y"))
    reply = graph.answer("impact", ["a", "b", "x"], kind="dataset")
    assert [each["name"] for each in reply["roots"]] == ["a", "b", "x"]
    assert [(e["name"], e["distance"]) for e in reply["affected"]] == [("b", 1), ("c", 1), ("y", 1)]


def test_filters_narrow_the_rows_and_count_what_they_leave_out(graph):
    graph.send(flow("a", "mart.b", at=1), flow("mart.b", "c", at=2), flow("a", "mart.d", at=50))
    assert rows(graph, "a", kind="job").keys() == {"a>mart.b", "mart.b>c", "a>mart.d"}
    assert rows(graph, "a", kind="dataset", depth=1).keys() == {"mart.b", "mart.d"}
    assert rows(graph, "a", pattern=["MART.?", "c"]).keys() == {"mart.b", "mart.d", "c"}
    assert rows(graph, "a", since=instant(10)).keys() == {"mart.d", "a>mart.d"}
    assert graph.answer("impact", "a", since=instant(10))["left_out"] == 4


def test_a_tables_own_test_is_marked_and_is_no_use_of_it(graph):
    test = checking("test_b", "b", {"assertion": "unique", "success": True})
    graph.send(flow("a", "b"), test.completed(at=9))
    found = rows(graph, "a")
    assert (found["test_b"]["test"], found["b"]["test"]) == (True, False)
    assert found["b"]["last_used"] is None


def test_what_has_stopped_running_is_dormant(graph):
    graph.send_batch(flow("a", "old", at=night * DAY) for night in range(4))
    graph.send_batch(flow("a", "new", at=night * DAY) for night in range(12))
    dormant = {name: row["dormant"] for name, row in rows(graph, "a").items()}
    assert dormant == {"old": True, "a>old": True, "new": False, "a>new": False}


def test_a_column_that_is_gone_and_still_read_lists_its_readers(graph):
    graph.send(
        run("load", writes=[having("a", "id total")]).completed(at=1),
        query("sum", "create table b as select sum(total) as t from a", ["a"], ["b"]).completed(2),
        run("copy", ["a"], [derived("c", t=["a.total"])]).completed(at=2),
        run("load", writes=[having("a", "id")]).completed(at=3),
    )
    reply = graph.answer("impact", "a", column="total", kind="dataset")
    assert [each["name"] for each in reply["affected"]] == ["b", "c"]
    assert reply["roots"][0]["column_state"] == "gone"


def test_a_column_that_a_partial_schema_lacks_is_not_known(graph):
    graph.send(flow("a", "b"), run("load", writes=[having("whole", "id")]).completed(at=1))
    reply = graph.answer("impact", "a", column="total", kind="dataset")
    assert reply["roots"][0]["column_state"] == "not_known"
    assert [(each["name"], each["certain"]) for each in reply["affected"]] == [("b", False)]
    assert graph.client.get("/api/v1/graph/impact?find=whole&column=total").status_code == 404
