"""A table that is read under a name that nothing writes may be the one that is asked about."""

import pytest

from tests.support.builders import LAKE, NAMESPACE, dataset_event, instant, path, run, table

DAY = 86_400
ORDERS, REPLICA = "shop.public.orders", "postgres://replica:5432"


def impact(graph):
    reply = graph.answer("impact", namespace=NAMESPACE, find=ORDERS)
    jobs = {row["name"]: row["certain"] for row in reply["affected"]}
    return reply["verdict"], jobs, [each["kind"] for each in reply["doubts"]]


@pytest.mark.parametrize(
    ("name", "namespace"),
    [
        (ORDERS, REPLICA),
        ("public.orders", NAMESPACE),
        ("orders", NAMESPACE),
        ("SHOP.PUBLIC.ORDERS", "snowflake://acme-main"),
    ],
)
@pytest.mark.parametrize(
    "origin", [run("load", writes=[ORDERS]).completed(1), dataset_event(table(ORDERS), at=1)]
)
def test_its_readers_may_be_affected(graph, origin, name, namespace):
    graph.send(origin, run("report", [table(name, namespace)], ["totals"]).completed(2))
    assert impact(graph) == ("cannot_tell", {"report": False}, ["other_name"])


@pytest.mark.parametrize(
    "other", [table("crm.public.orders", REPLICA), table("orders", REPLICA), "shop.dev.orders"]
)
def test_a_name_that_only_ends_alike_casts_no_doubt(graph, other):
    graph.send(run("load", writes=[ORDERS]).completed(1), run("report", [other]).completed(2))
    assert impact(graph) == ("no", {}, [])


@pytest.mark.parametrize(
    "later",
    [
        run("copy", writes=[table(ORDERS, REPLICA)]).completed(3),
        dataset_event(table(ORDERS, REPLICA), at=3),
        run("report", ["something else"]).completed(3),
    ],
    ids=["it has a writer", "it is defined", "it is no longer read"],
)
def test_the_doubt_ends(graph, later):
    read = run("report", [table(ORDERS, REPLICA)]).completed(2)
    graph.send(run("load", writes=[ORDERS]).completed(1), read, later)
    assert impact(graph) == ("no", {}, [])


def test_two_sources_of_one_name_cast_no_doubt_on_each_other(graph):
    graph.send(run("old", [ORDERS]).completed(1), run("old", ["x"]).completed(2))
    graph.send(run("staging", [table(ORDERS, REPLICA)]).completed(2))
    assert impact(graph) == ("no", {}, [])


def test_a_table_that_may_be_read_under_another_name_is_not_unused(graph):
    def unused():
        return [each["name"] for each in graph.answer("unused", since=instant(DAY))["tables"]]

    graph.send_batch(run("load", writes=[ORDERS]).completed(day * DAY) for day in range(4))
    assert unused() == [ORDERS]
    graph.send(run("report", [table(ORDERS, REPLICA)]).completed(3 * DAY))
    assert unused() == []


@pytest.mark.parametrize(
    ("read", "verdict"),
    [
        ("raw/orders/eu", "cannot_tell"),
        ("raw/orders/latest.csv", "cannot_tell"),
        ("raw", "cannot_tell"),
        ("raw/orders_old", "no"),
        ("/", "no"),
    ],
)
def test_a_folder_may_be_read_in_part_or_with_others(graph, read, verdict):
    graph.send(run("load", writes=[path("raw/orders")]).completed(1))
    graph.send(run("report", [path(read)]).completed(2))
    reply = graph.client.get(f"/api/v1/graph/impact?namespace={LAKE}&name=raw/orders").json
    assert reply["verdict"] == verdict


def test_a_source_may_be_written_under_another_name(graph):
    def doubts():
        reply = graph.answer("why", "totals", as_of=instant(3))
        return reply["verdict"], [each["kind"] for each in reply["doubts"]]

    graph.send(run("report", [table(ORDERS, REPLICA)], ["totals"]).completed(2))
    assert doubts() == ("no", [])
    graph.send(run("load", writes=[ORDERS]).failed(1))
    assert doubts() == ("cannot_tell", ["other_name"])
