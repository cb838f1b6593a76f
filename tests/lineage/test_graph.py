import pytest

from tests.support.builders import NAMESPACE, derived, flow, run, table


def send_flows(graph, *flows):
    graph.send_batch(flow(*pair) for pair in flows)


def test_the_reply_has_the_documented_shape(graph):
    graph.send(run("nightly", ["shop.raw.orders"], ["shop.mart.revenue"]).completed(at=7230))
    revenue, orders = f"{NAMESPACE}.shop.mart/revenue", f"{NAMESPACE}.shop.raw/orders"
    node = {"namespace": NAMESPACE, "column": None, "deleted": False}
    assert graph.lineage("shop.mart.revenue") == {
        "root": revenue,
        "nodes": [
            node
            | {"id": revenue, "key": revenue, "name": "shop.mart.revenue"}
            | {"upstream_level": 0, "downstream_level": 0},
            node
            | {"id": orders, "key": orders, "name": "shop.raw.orders"}
            | {"upstream_level": 1, "downstream_level": None},
        ],
        "edges": [
            {
                "source": orders,
                "target": revenue,
                "jobs": [{"namespace": "jobs", "name": "nightly", "state": "COMPLETE"}],
                "origins": ["events"],
                "via": [],
                "last_seen": "2026-03-01T02:00:30Z",
            }
        ],
        "truncated": False,
    }


def test_depth_counts_hops_and_a_level_is_the_shortest_distance(graph):
    send_flows(graph, "ab", "bc", "cd", "bd")
    assert graph.levels("d", "upstream") == {"d": 0, "b": 1, "c": 1}
    assert graph.levels("d", "upstream", depth=0) == {"d": 0, "b": 1, "c": 1, "a": 2}


def test_edges_are_those_followed_out_of_nodes_nearer_than_the_depth(graph):
    send_flows(graph, "bc", "cd", "bd")
    assert set(graph.edges("d")) == {("b", "d"), ("c", "d")}
    assert set(graph.edges("d", depth=2)) == {("b", "d"), ("c", "d"), ("b", "c")}


def test_both_directions_never_include_siblings(graph):
    send_flows(graph, "ab", "bc", "ax", "yc")
    assert set(graph.edges("b", depth=0)) == {("a", "b"), ("b", "c")}


def test_cycles_and_self_loops_are_kept_and_each_node_is_listed_once(graph):
    send_flows(graph, "ab", "bc", "ca", "aa")
    reply = graph.lineage("a", depth=0)
    levels = [(n["name"], n["upstream_level"], n["downstream_level"]) for n in reply["nodes"]]
    assert levels == [("a", 0, 0), ("b", 2, 1), ("c", 1, 2)]
    assert len(reply["edges"]) == 4


@pytest.mark.parametrize(("depth", "nodes"), [(16, 17), (17, 18), (10**30, 41)])
def test_a_long_chain_ends_at_the_depth(graph, depth, nodes):
    send_flows(graph, *((f"t{i}", f"t{i + 1}") for i in range(40)))
    assert len(graph.lineage("t0", depth=depth)["nodes"]) == nodes


def test_a_limit_keeps_the_nearer_nodes_and_says_so(graph):
    send_flows(graph, "ar", "br", "rc", "xa", "ya", "cz", "wx")
    near = {("a", "r"), ("b", "r"), ("r", "c")}
    assert set(graph.edges("r", depth=0, limit=4)) == near
    for limit in range(1, 10):
        reply = graph.lineage("r", depth=0, limit=limit)
        assert (len(reply["nodes"]), reply["truncated"]) == (min(limit, 8), limit < 8)
        assert len(reply["edges"]) == len(reply["nodes"]) - 1


def test_a_root_is_found_by_any_spelling_by_key_or_by_name_alone(graph):
    graph.send(run("load", writes=[derived("shop.Orders", Total=["a.net"])]).completed(at=1))
    key = f"{NAMESPACE}.shop/orders"
    for query in (
        {"namespace": "POSTGRESQL://db/", "name": " shop.Orders"},
        {"namespace": NAMESPACE, "name": "SHOP.ORDERS"},
        {"key": key},
        {"key": f"{NAMESPACE}.shop/Orders"},
        {"find": key},
        {"find": "shop.orders"},
    ):
        assert graph.ask(**query).json["root"] == key
    assert graph.ask(key=f"{key}/total").json["root"] == f"{key}/Total"


def test_a_namespace_is_found_in_another_letter_case(graph):
    graph.send(run("load", writes=[table("p.d.t", "bigquery")]).completed(at=1))
    assert graph.lineage("p.d.t", "BigQuery")["root"] == "bigquery://p.d/t"


def test_names_that_differ_in_case_stay_apart_where_their_engine_tells_them_apart(graph):
    mysql = "mysql://db:3306"
    for name, target in (("Orders", "x"), ("orders", "y")):
        graph.send(run(name, [table(name, mysql)], [target]).completed(at=1))
    assert [graph.downstream(n, namespace=mysql) for n in ("Orders", "orders")] == [{"x"}, {"y"}]
    assert graph.ask(find="orders").json["root"].endswith("/orders")
    assert graph.ask(namespace=mysql, name="ORDERS").status_code == 404


def test_a_name_that_two_namespaces_have_needs_a_namespace(graph):
    graph.send(run("copy", ["s.t"], [table("s.t", "mysql://other")]).completed(at=1))
    reply = graph.ask(find="s.t")
    assert reply.status_code == 400
    assert f"s.t (mysql://other:3306), s.t ({NAMESPACE})" in reply.json["message"]


def test_an_unknown_name_gets_near_matches(graph):
    graph.send(run("load", writes=[derived("shop.revenue", amount=["shop.x.id"])]).completed(at=1))
    for query, near in (
        ({"name": "shop.revenu"}, f"{NAMESPACE}.shop/revenue"),
        ({"name": "revenue"}, f"{NAMESPACE}.shop/revenue"),
        ({"name": "shop.revenue", "column": "amuont"}, "amount"),
    ):
        reply = graph.ask(namespace=NAMESPACE, **query)
        assert (reply.status_code, reply.json["near_matches"][0]) == (404, near)
        assert f"Near matches: {reply.json['near_names'][0]}" in reply.json["message"]
        assert reply.json["near_names"][0] in ("shop.revenue", "amount")


@pytest.mark.parametrize(
    "name", ["x'}) DETACH DELETE n //", "%hops% $id", "a\x00b\nc", "表 😀", "long" * 5000]
)
def test_a_name_is_only_text(graph, name):
    graph.send(run(name, writes=[derived(name, **{name: ["a.id"]})], run_id=name).completed(at=1))
    assert graph.downstream("a") == {name}
    assert graph.upstream(name, column=name) == {"a.id"}


@pytest.mark.parametrize(
    ("query", "field"),
    [
        ({}, "name"),
        ({"name": "a"}, "namespace"),
        ({"name": " ", "namespace": "x"}, "name"),
        ({"key": "k", "find": "k"}, "find"),
        ({"key": "k", "depth": -1}, "depth"),
        ({"key": "k", "depth": "deep"}, "depth"),
        ({"key": "k", "limit": 0}, "limit"),
        ({"key": "k", "direction": "sideways"}, "direction"),
        ({"key": "k", "include_indirect": "perhaps"}, "include_indirect"),
        ({"key": "k", "as_of": "Tuesday"}, "as_of"),
        ({"key": "k", "since": "2026-13-01"}, "since"),
        ({"key": "k", "include_retired": "some"}, "include_retired"),
    ],
)
def test_a_bad_question_gets_a_400_that_names_the_field(graph, query, field):
    reply = graph.ask(**query)
    assert reply.status_code == 400
    assert reply.json["message"].startswith(f"{field}: ")
