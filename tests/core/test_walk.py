"""The walk that every graph is built on."""

from lineage_backend.core.walk import Path, walk

# a → b → c → e, and a → d → e
EDGES = {"a": "bd", "b": "c", "c": "e", "d": "e", "e": "a"}


def walked(**options):
    return walk([Path("a")], lambda nodes, level: EDGES, **options)


def test_each_node_gets_a_shortest_path_though_the_graph_has_a_cycle():
    paths = {node: "".join(path.nodes) for node, path in walked().paths.items()}
    assert paths == {"a": "a", "b": "ab", "d": "ad", "c": "abc", "e": "ade"}


def test_a_path_through_free_nodes_wins_though_it_has_more_hops():
    path = walked(is_free=lambda node: node in "bc").paths["e"]
    assert ("".join(path.nodes), path.distance) == ("abce", 1)


def test_a_limit_marks_the_walk_as_truncated_and_a_depth_does_not():
    by_depth, by_limit = walked(depth=1), walked(limit=2)
    assert set(by_depth.paths) == set(by_limit.paths) == set("abd")
    assert (by_depth.truncated, by_limit.truncated) == (False, True)
    assert set(walked(depth=0).paths) == {"a"}


def test_neighbours_are_asked_for_once_a_level():
    asked = []
    walk([Path("a")], lambda nodes, level: asked.append((level, "".join(nodes))) or EDGES)
    assert asked == [(0, "a"), (1, "bd"), (2, "ce")]
