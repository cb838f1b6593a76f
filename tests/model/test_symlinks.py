"""One table under several names."""

from itertools import permutations

from tests.support.builders import (
    LAKE,
    NAMESPACE,
    changed,
    entity,
    flow,
    path,
    run,
    schema,
    stored_at,
    table,
)


def write(dataset, at, reads=("a",)):
    return run(f"write {at}", reads, [dataset]).completed(at)


def test_four_engines_meet_in_one_node_whatever_the_order(graph, catalog, empty_store):
    events = [
        run("spark", ["a"], [path("orders", "t")]).completed(at=2),
        run("hive", [stored_at("t", "orders")], ["b"]).completed(at=3),
        run("trino", ["t"], ["c"]).completed(at=4),
        run("copy", [path("/orders/", schema=schema("id"))], ["d"]).completed(at=1),
    ]
    for order in permutations(events):
        empty_store()
        graph.send(*order)
        assert set(graph.edges("t")) == {("a", "t"), ("t", "b"), ("t", "c"), ("t", "d")}
        assert graph.dataset("t")["columns"] == ["id"]
        assert catalog.get("namespaces", LAKE, "datasets") == {"datasets": [], "totalCount": 0}


def test_a_location_that_nobody_claims_is_a_dataset(graph):
    graph.send(write(path("orders"), at=1))
    assert graph.downstream("a") == {"orders"}


def test_a_table_is_found_by_its_location(graph, catalog):
    graph.send(write(path("raw/orders", "t"), at=1))
    assert graph.lineage("/raw/orders", "s3a://lake")["nodes"][0]["name"] == "t"
    assert graph.ask(find="raw/orders").json["nodes"][0]["name"] == "t"
    found = catalog.dataset("raw/orders", LAKE)
    assert (found["name"], found["otherNames"]) == (
        "t",
        [{"namespace": LAKE, "name": "raw/orders"}],
    )
    assert [hit["name"] for hit in catalog.get("search", q="RAW/")["results"]] == ["t"]


def test_two_tables_in_one_location_never_merge_and_the_last_claim_wins(graph, empty_store):
    events = [write(path("x", "first"), at=1), write(path("x", "second"), at=2, reads=["b"])]
    for order in permutations([*events, write("copy", at=0, reads=[path("x")])]):
        empty_store()
        graph.send(*order)
        assert set(graph.edges("first")) == {("a", "first")}
        assert set(graph.edges("second")) == {("b", "second"), ("second", "copy")}


def test_a_runs_own_claim_comes_before_anyone_elses(graph):
    own = run("own", ["a"])
    graph.send(
        own.started(at=1, writes=[path("x")]), own.completed(at=2, writes=[path("x", "mine")])
    )
    graph.send(write(path("x", "theirs"), at=3, reads=["b"]))
    assert graph.downstream("a") == {"mine"}


def test_names_inside_facets_resolve_the_same_way(graph):
    source = {"namespace": LAKE, "name": "x", "field": "id"}
    graph.send(
        write(table("b", columnLineage={"fields": {"id": {"inputFields": [source]}}}), 1, [])
    )
    change = {"lifecycleStateChange": "RENAME", "previousIdentifier": source}
    graph.send(write(table("new", lifecycleStateChange=change), at=3, reads=[]))
    graph.send(write(path("x", "t"), at=2))
    assert graph.upstream("b", column="id", include_deleted=True) == {"t.id"}
    assert graph.edges("new")["a", "new"]["via"] == ["postgres://db:5432._/t"]


def test_a_drop_of_a_bare_location_follows_a_late_claim(graph, catalog):
    graph.send(write(path("x", **changed("", "DROP")["facets"]), at=2, reads=[]), flow("a", "t"))
    assert not catalog.dataset("t")["deleted"]
    graph.send(write(path("x", "t"), at=0))
    assert catalog.dataset("t")["deleted"]


def test_any_other_symlink_is_only_a_second_name(graph):
    links = {"identifiers": [entity("local_clicks", type="TABLE")]}
    graph.send(write(table("clicks", "kafka://broker:9092", symlinks=links), at=1))
    assert graph.downstream("a") == {"clicks"}
    assert graph.lineage("local_clicks", NAMESPACE)["nodes"][0]["name"] == "clicks"
    graph.send(flow("b", "local_clicks"))
    assert set(graph.edges("local_clicks")) == {("b", "local_clicks")}


def test_a_malformed_symlink_is_skipped_with_a_warning(graph):
    [warning] = graph.send(write(path("x", symlinks={"identifiers": [{"name": "t"}]}), at=1))
    assert warning.startswith("outputs[0].facets.symlinks: skipped")
    assert graph.downstream("a") == {"x"}
