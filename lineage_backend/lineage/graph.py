"""The graph around a dataset or a column."""

from collections.abc import Iterator, Sequence
from functools import partial
from operator import attrgetter
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from lineage_backend.catalog.lookup import DatasetReference, RootIds, find_root, likely_root
from lineage_backend.core.errors import UnknownName
from lineage_backend.core.retention import RetentionSettings
from lineage_backend.core.times import END_OF_TIME
from lineage_backend.lineage.edge_details import EdgeDetails, details_of_edge, details_of_path
from lineage_backend.lineage.walk import PairEdge, Terrain, Walk, nearest, walk
from lineage_backend.naming.keys import column_key
from lineage_backend.naming.names import DatasetName
from lineage_backend.store.generations import Generation, View
from lineage_backend.store.graph import SIDES, EdgeFilter, Side, Subgraph
from lineage_backend.store.past_graph import PastSubgraph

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

    def hidden_until(self, retention: RetentionSettings) -> int | None:
        return None if self.include_deleted else retention.hidden_until(self.as_of)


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
    evidence: EdgeDetails
    sides: tuple[Side, ...]


class Graph(NamedTuple):
    """Nodes by distance and then key, so the root is first; edges by source and then target.

    Nothing `may_be_marked` with a badge or a use until the store has a load or an edit.
    `live` is the generation that was live once all of it had been read.
    """

    nodes: list[GraphNode]
    edges: list[GraphEdge]
    truncated: bool
    may_be_marked: bool
    live: Generation | None


def lineage_of(view: View, question: LineageQuery, retention: RetentionSettings) -> Graph:
    def around(root: RootIds) -> Subgraph:
        hidden_until = question.hidden_until(retention)
        sight = EdgeFilter(
            question.limit,
            question.include_indirect,
            hidden_until,
            root.dataset,
            since=question.since,
        )
        if question.as_of is None and not question.include_retired:
            near = Subgraph(view, sight, columns=root.is_column)
        else:
            kinds = {"columns": root.is_column, "include_retired": question.include_retired}
            near = PastSubgraph(view, sight, question.until, **kinds)
        near.learn(question.sides, [root.id], question.depth)
        return near

    # Most questions spell their root exactly, and then looking it up would be a wasted round trip.
    root = likely_root(view.ids, question.root)
    if not (root and root.id in (near := around(root)).names and not near.is_claimed):
        found = find_root(view, question.root)
        root = RootIds(found.id, found.dataset.id)
        near = around(root)
    if root.id not in near.names:
        raise UnknownName("name: the dataset was removed while the question was answered.", [])
    return _graph(near, [root.id], question.sides, question.depth)


def graph_around(
    view: View,
    roots: list[str],
    sides: Sequence[Side],
    depth: int,
    sight: EdgeFilter,
    *,
    columns: bool,
) -> Graph:
    near = Subgraph(view, sight, columns=columns)
    near.learn(sides, roots, depth)
    return _graph(near, roots, sides, depth)


def _graph(near: Subgraph, roots: list[str], sides: Sequence[Side], depth: int) -> Graph:
    limit, walks = near.sight.limit, {}
    for side in sides:
        terrain = Terrain(near.steps[side], near.hidden, partial(near.learn, [side]))
        walks[side] = walk(roots, depth, limit, terrain)
    distances, truncated = nearest(list(walks.values()), limit)

    above, below = (walks[side].levels if side in walks else {} for side in SIDES)
    keys, ranked = {}, []
    for node, distance in distances.items():
        if name := near.names.get(node):
            key = name.table_key if name.column is None else column_key(name.table_key, name.column)
            levels = above.get(node), below.get(node)
            shown = GraphNode(
                key, name.namespace, name.name, name.column, *levels, name.dropped is not None
            )
            keys[node] = key
            ranked.append((distance, key, node, shown))
    nodes = [shown for _, _, _, shown in sorted(ranked)]
    return Graph(nodes, _edges(near, walks, keys), truncated, near.may_be_marked, near.live)


def _edges(near: Subgraph, walks: dict[Side, Walk], keys: dict[str, str]) -> list[GraphEdge]:
    edges: dict[tuple[str, str], GraphEdge] = {}
    for side, found in walks.items():
        is_upstream, sides = side == "upstream", (side,)
        for node, other, evidence in _ways(near, found, keys, -1 if is_upstream else 1):
            ends = (other, node) if is_upstream else (node, other)
            known = edges.get(ends)
            edges[ends] = (
                replace(known, sides=SIDES) if known else GraphEdge(*ends, evidence, sides)
            )
    # Two stable sorts of strings take a third of the time of one of tuples.
    return sorted(sorted(edges.values(), key=attrgetter("target")), key=attrgetter("source"))


def _ways(
    near: Subgraph, found: Walk, keys: dict[str, str], turn: int
) -> Iterator[tuple[str, str, EdgeDetails]]:
    """Yield the keys of the ends of each way. `turn` gives a bridge the direction of the data."""
    shared: dict[PairEdge, EdgeDetails | None] = {}
    for node, neighbours in found.direct.items():
        key = keys.get(node)
        for other, steps in neighbours.items() if key else ():
            if len(steps) > 1:
                evidence = details_of_path([steps], [], near.statuses)
            elif not (evidence := shared.get(step := steps[0])):
                evidence = shared[step] = details_of_edge(step, near.statuses.get(step.pair))
            if key and evidence and other in keys:
                yield key, keys[other], evidence
    for node, bridges in found.bridges.items():
        for other, bridge in bridges.items():
            via = list(dict.fromkeys(near.names[each].table_key for each in bridge.via[::turn]))
            evidence = details_of_path(bridge.edges[::turn], via, near.statuses)
            if evidence and node in keys and other in keys:
                yield keys[node], keys[other], evidence
