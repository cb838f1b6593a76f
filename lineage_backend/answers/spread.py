"""Shortest ways through a graph that was read with its deleted datasets."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lineage_backend.answers.shapes import Named
from lineage_backend.queries.lineage import Edge, Node


class Way(NamedTuple):
    """A deleted node is bridged, so it adds nothing to `distance`."""

    node: Node
    distance: int = 0
    previous: "Way | None" = None

    def on_to(self, node: Node) -> "Way":
        return Way(node, self.distance + (not node.deleted), self)

    def back(self) -> Iterator[Node]:
        way: Way | None = self
        while way:
            yield way.node
            way = way.previous

    @property
    def titles(self) -> list[str]:
        return [Named.of(node).title for node in self.back()][::-1]


def spread(
    starts: Iterable[Way], nodes: Iterable[Node], edges: Iterable[Edge], *, upstream: bool = False
) -> dict[str, Way]:
    """Return a shortest way to each key that can be reached, the same one every time."""
    by_key, onward = {node.key: node for node in nodes}, defaultdict(list)
    for edge in edges:
        near, far = (edge.target, edge.source) if upstream else (edge.source, edge.target)
        onward[near].append(by_key[far])
    ways: dict[str, Way] = {}
    pending = deque(sorted(starts, key=lambda way: (way.distance, way.node.key)))
    while pending:
        way = pending.popleft()
        if way.node.key not in ways or way.distance < ways[way.node.key].distance:
            ways[way.node.key] = way
            pending += map(way.on_to, onward[way.node.key])
    return ways
