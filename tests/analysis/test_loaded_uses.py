"""`impact` has the features and the people that only databuilder knows of."""

from tests.support.amundsen import feeds, key, link, node, reads
from tests.support.builders import having, run

ORDERS = key("orders")


def affected(graph, **query):
    reply = graph.answer("impact", "s.orders", **query)
    rows = [(row["kind"], row["name"], row["distance"]) for row in reply["affected"]]
    return reply["verdict"], rows


def test_a_feature_that_is_made_of_a_table_is_affected(graph, amundsen):
    graph.send(run("load", writes=[having("s.orders", "id total")]).completed(1))
    spend, churn = ("Feature", "shop/spend/1"), ("Feature", "shop/churn/1")
    made_of = [link(("Table", ORDERS), "HAS_DOWNSTREAM/HAS_UPSTREAM", spend)]
    features = [node(*spend, name="spend"), node(*churn, name="churn")]
    amundsen.load(features, made_of, feeds(spend[1], churn[1], "Feature"))
    rows = [("feature", "spend", 1), ("feature", "churn", 2)]
    assert affected(graph) == ("yes", rows)
    assert affected(graph, column="total") == ("cannot_tell", rows)


def test_people_who_read_a_table_are_affected(graph, amundsen):
    graph.send(run("load", writes=[having("s.orders", "id total")]).completed(1))
    amundsen.load(reads("ada@shop.example", ORDERS, 12), reads("bob@shop.example", ORDERS, 0))
    rows = [("user", "ada@shop.example", 1)]
    assert affected(graph) == ("yes", rows)
    assert affected(graph, column="total") == ("cannot_tell", rows)
    assert graph.answer("impact", "s.orders")["tell"] == ["ada@shop.example"]
