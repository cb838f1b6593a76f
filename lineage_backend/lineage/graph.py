"""The graph around a dataset or a column."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import attrgetter
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from lineage_backend.catalog.lookup import (
    DatasetReference,
    RootIds,
    find_root,
    likely_root,
    unknown_column,
)
from lineage_backend.core.errors import UnknownName
from lineage_backend.core.times import END_OF_TIME
from lineage_backend.core.walk import Path, walk
from lineage_backend.naming.keys import column_key
from lineage_backend.naming.names import DatasetName
from lineage_backend.store.connection.generations import Generation, View
from lineage_backend.store.graph.filter_graph import subgraph_for
from lineage_backend.store.graph.subgraph import SIDES, Behind, EdgeFilter, PairEdge, Side, Subgraph
from lineage_backend.store.history.past_graph import PastSubgraph
from .bridges import VisibleEdges
from .edge_details import EdgeDetails, details_of_edge, details_of_path

DEFAULT_LIMIT = 10_000


class LineageQuery(NamedTuple):
    root: DatasetReference
    direction: Side | Literal["both"] = "both"
    depth: int = 1
    include_indirect: bool = False
    limit: int = DEFAULT_LIMIT
    include_deleted: bool = False
    as_of: int | None = None
    since: int | None = None
    include_retired: bool = False

    @property
    def until(self) -> int:
        return END_OF_TIME if self.as_of is None else self.as_of

    @property
    def sides(self) -> list[Side]:
        return [side for side in SIDES if self.direction in (side, "both")]

    def hidden_until(self, view: View) -> int | None:
        return None if self.include_deleted else view.retention.hidden_until(self.as_of)


class GraphNode(Struct, frozen=True, gc=False):
    key: str
    namespace: str
    name: str
    column: str | None
    upstream_level: int | None
    downstream_level: int | None
    deleted: bool

    @property
    def dataset(self) -> DatasetName:
        return DatasetName(self.namespace, self.name)


class GraphEdge(Struct, frozen=True, gc=False):
    """`source` and `target` are keys. `sides` are the walks that followed the edge."""

    source: str
    target: str
    details: EdgeDetails
    sides: tuple[Side, ...]


class Graph(NamedTuple):
    """Nodes by distance and then key, so the root is first; edges by source and then target.

    Unless the store `has_loads_or_edits`, no node has a badge or a read count to look up.
    `live` is the generation that was live once all of it had been read.
    """

    nodes: list[GraphNode]
    edges: list[GraphEdge]
    truncated: bool
    has_loads_or_edits: bool
    live: Generation | None


def lineage_of(view: View, query: LineageQuery, *, unless_behind: bool = False) -> Graph:
    """With `unless_behind`, raises Behind if it may lack an acknowledged event."""
    in_the_past = query.as_of is not None or query.include_retired

    def around(root: RootIds) -> Subgraph:
        shown = query.include_indirect, root.is_column, query.hidden_until(view), root.dataset
        edge_filter = EdgeFilter(query.limit, *shown, since=query.since)
        if not in_the_past:
            near = subgraph_for(view, edge_filter, unless_behind)
        else:
            near = PastSubgraph(view, edge_filter, query.until, query.include_retired)
        near.fetch(query.sides, [root.id], query.depth)
        return near

    # Most questions spell their root exactly, and then looking it up would be a wasted round trip.
    root = likely_root(view.ids, query.root)
    if not (root and root.id in (near := around(root)).names and not near.is_claimed):
        if unless_behind:
            raise Behind
        found = find_root(view, query.root, in_the_past=in_the_past)
        root = RootIds(found.id, found.dataset.id)
        near = around(root)
        if found.unknown_column and root.id not in near.names:
            raise unknown_column(view, found.dataset, found.unknown_column)
    if root.id not in near.names:
        raise UnknownName("name: the dataset was removed while the question was answered.")
    return _graph(near, [root.id], query.sides, query.depth)


def graph_around(
    view: View,
    roots: list[str],
    sides: Sequence[Side],
    depth: int,
    edge_filter: EdgeFilter,
    until: int = END_OF_TIME,
) -> Graph:
    if not roots:
        return Graph([], [], truncated=False, has_loads_or_edits=False, live=None)
    is_past = until < END_OF_TIME
    near = (
        PastSubgraph(view, edge_filter, until, False)
        if is_past
        else subgraph_for(view, edge_filter)
    )
    near.fetch(sides, roots, depth)
    return _graph(near, roots, sides, depth)


def _graph(near: Subgraph, roots: list[str], sides: Sequence[Side], depth: int) -> Graph:
    limit, followed = near.edge_filter.limit, {s: VisibleEdges(near, s, depth) for s in sides}
    levels: dict[Side, dict[str, int]] = {side: {} for side in SIDES}
    for side, visible in followed.items():
        paths = walk(map(Path, roots), visible.neighbours_of, depth or None, limit).paths
        levels[side] = {node: path.distance for node, path in paths.items()}
    above, below = levels.values()
    distances = above | {n: min(level, above.get(n, level)) for n, level in below.items()}
    if truncated := len(distances) > limit:
        distances = dict(sorted(distances.items(), key=lambda item: item[::-1])[:limit])

    keys, ranked = {}, []
    for node, distance in distances.items():
        if name := near.names.get(node):
            key = name.table_key if name.column is None else column_key(name.table_key, name.column)
            state = above.get(node), below.get(node), name.dropped is not None
            keys[node] = key
            shown = GraphNode(key, name.namespace, name.name, name.column, *state)
            ranked.append((distance, key, node, shown))
    nodes = [shown for _, _, _, shown in sorted(ranked)]
    return Graph(nodes, _edges(near, followed, keys), truncated, near.has_loads_or_edits, near.live)


def _edges(
    near: Subgraph, followed: dict[Side, VisibleEdges], keys: dict[str, str]
) -> list[GraphEdge]:
    edges: dict[tuple[str, str], GraphEdge] = {}
    for side, visible in followed.items():
        is_upstream, sides = side == "upstream", (side,)
        for node, other, details in _hops(near, visible, keys, side):
            ends = (other, node) if is_upstream else (node, other)
            known = edges.get(ends)
            edges[ends] = replace(known, sides=SIDES) if known else GraphEdge(*ends, details, sides)
    # Two stable sorts of strings take a third of the time of one of tuples.
    return sorted(sorted(edges.values(), key=attrgetter("target")), key=attrgetter("source"))


def _hops(
    near: Subgraph, visible: VisibleEdges, keys: dict[str, str], side: Side
) -> Iterator[tuple[str, str, EdgeDetails]]:
    """Yield the keys of both ends of each edge and bridge, in the direction of the walk."""
    shared: dict[PairEdge, EdgeDetails | None] = {}
    for node, neighbours in visible.direct.items():
        key = keys.get(node)
        for other, edges in neighbours.items() if key else ():
            if len(edges) > 1:
                details = details_of_path([edges], [], near.statuses)
            elif not (details := shared.get(edge := edges[0])):
                details = shared[edge] = details_of_edge(edge, near.statuses.get(edge.pair))
            if key and details and other in keys:
                yield key, keys[other], details
    with_data = slice(None, None, -1 if side == "upstream" else 1)
    for bridge in visible.bridges:
        start, *hidden, end = bridge
        hops = [near.edges[side][a][b] for a, b in pairwise(bridge)]
        via = list(dict.fromkeys(near.names[node].table_key for node in hidden[with_data]))
        details = details_of_path(hops[with_data], via, near.statuses)
        if details and start in keys and end in keys:
            yield keys[start], keys[end], details
