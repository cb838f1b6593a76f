"""The page's search."""

from tests.support.builders import drop, flow, run, schema, table
from tests.support.graph import label


def matches(graph, **query):
    return [label(each) for each in graph.answer("search", **query)["datasets"]]


def test_with_no_text_the_most_read_come_first_and_the_unread_follow(graph):
    graph.send(flow("s.z", "s.a"), flow("s.z", "s.b"), flow("s.a", "s.b"))
    assert matches(graph) == ["s.z", "s.a", "s.b"]
    assert matches(graph, limit=1) == ["s.z"]


def test_a_table_that_matches_by_a_column_is_given_as_that_column(graph):
    sales = table("s.sales", schema=schema("orders_late", "Orders"))
    graph.send(run("sum", [table("s.orders", schema=schema("orders"))], [sales]).completed(at=1))
    assert matches(graph, q="orders") == ["s.orders", "s.sales.Orders"]


def test_a_misspelled_name_is_found_and_a_deleted_one_on_request(graph):
    graph.send(flow("s.customers", "s.gone"), drop("s.gone", at=2))
    assert matches(graph, q="custmers") == ["s.customers"]
    assert matches(graph, q="gone") == []
    assert matches(graph, q="gone", include_deleted=True) == ["s.gone"]
