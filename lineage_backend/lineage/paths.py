"""Shortest ways through a graph that was read with its deleted datasets."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lineage_backend.analysis.references import NodeReference
from lineage_backend.lineage.graph import GraphEdge, GraphNode


class Path(NamedTuple):
    """A deleted node is bridged, so it adds nothing to `distance`."""

    node: GraphNode
    distance: int = 0
    previous: "Path | None" = None

    def on_to(self, node: GraphNode) -> "Path":
        return Path(node, self.distance + (not node.deleted), self)

    def back(self) -> Iterator[GraphNode]:
        way: Path | None = self
        while way:
            yield way.node
            way = way.previous

    @property
    def titles(self) -> list[str]:
        return [NodeReference.of(node).title for node in self.back()][::-1]


def spread(
    starts: Iterable[Path],
    nodes: Iterable[GraphNode],
    edges: Iterable[GraphEdge],
    *,
    upstream: bool = False,
) -> dict[str, Path]:
    """Return a shortest way to each key that can be reached, the same one every time."""
    by_key, onward = {node.key: node for node in nodes}, defaultdict(list)
    for edge in edges:
        near, far = (edge.target, edge.source) if upstream else (edge.source, edge.target)
        onward[near].append(by_key[far])
    ways: dict[str, Path] = {}
    pending = deque(sorted(starts, key=lambda way: (way.distance, way.node.key)))
    while pending:
        way = pending.popleft()
        if way.node.key not in ways or way.distance < ways[way.node.key].distance:
            ways[way.node.key] = way
            pending += map(way.on_to, onward[way.node.key])
    return ways
