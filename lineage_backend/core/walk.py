"""The breadth-first walk behind every graph. It costs the edges, however many paths they form.

>>> edges = {"a": ["b", "c"], "b": ["d"], "c": ["d"]}
>>> walk([Path("a")], lambda nodes, level: edges).paths["d"].nodes
['a', 'b', 'd']
"""

from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from operator import attrgetter
from typing import Generic, NamedTuple, TypeVar

from msgspec import Struct

Node = TypeVar("Node", bound=Hashable)


class Path(Struct, Generic[Node], frozen=True):
    """A path that ends at `node`. `previous` is the path without its last hop."""

    node: Node
    distance: int = 0
    previous: "Path[Node] | None" = None

    @property
    def nodes(self) -> list[Node]:
        nodes, path = [self.node], self
        while path.previous:
            path = path.previous
            nodes.append(path.node)
        return nodes[::-1]


class Walk(NamedTuple, Generic[Node]):
    """A shortest path to each node reached, and the neighbours of each node that was left."""

    paths: dict[Node, Path[Node]]
    neighbours: dict[Node, Iterable[Node]]
    truncated: bool


def walk(
    starts: Iterable[Path[Node]],
    neighbours_of: Callable[[list[Node], int], Mapping[Node, Iterable[Node]]],
    depth: int | None = None,
    limit: int | None = None,
    is_free: Callable[[Node], bool] | None = None,
) -> Walk[Node]:
    """Walk up to `depth` hops, and stop after the level that passes `limit` nodes.

    `neighbours_of(nodes, level)` is asked once for a whole level, so it can use one round trip.
    A hop into a node that `is_free` adds no distance. Of equal paths, the first one found stays.
    """
    paths: dict[Node, Path[Node]] = {}
    for start in sorted(starts, key=attrgetter("distance")):
        paths.setdefault(start.node, start)
    followed: dict[Node, Iterable[Node]] = {}
    frontier, level = list(paths.values()), 0
    while frontier and level != depth:
        if limit is not None and len(paths) > limit:
            return Walk(paths, followed, truncated=True)
        neighbours, reached = neighbours_of([path.node for path in frontier], level), []
        for path in frontier:
            followed[path.node] = neighbours.get(path.node, ())
            for node in followed[path.node]:
                distance = path.distance + (0 if is_free and is_free(node) else 1)
                if node not in paths or distance < paths[node].distance:
                    paths[node] = longer = Path(node, distance, path)
                    reached.append(longer)
        frontier, level = reached, level + 1
    return Walk(paths, followed, truncated=False)


def sources_first(edges: Iterable[tuple[Node, Node]]) -> dict[Node, int]:
    """Number the nodes so that each comes after its sources. Those in or below a cycle get none."""
    sorter, places = TopologicalSorter[Node](), dict[Node, int]()
    for source, target in edges:
        sorter.add(target, *{source} - {target})
    with suppress(CycleError):
        sorter.prepare()
    while ready := sorter.get_ready():
        places |= dict.fromkeys(ready, len(places))
        sorter.done(*ready)
    return places
