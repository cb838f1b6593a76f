"""The graph around a dataset or a column."""

from collections.abc import Sequence
from functools import partial
from typing import Literal, NamedTuple

from lineage_backend.events.keys import column_key
from lineage_backend.events.names import DatasetName
from lineage_backend.queries.horizons import Horizons
from lineage_backend.queries.lookup import Reference, find_root
from lineage_backend.rules.walk import Hop, Step, Walk, nearest, walk
from lineage_backend.store import graph
from lineage_backend.store.generations import View
from lineage_backend.store.graph import DATABUILDER, NodeName, PairStatus, Side, Sight
from lineage_backend.store.lookup import JobStatus

SIDES: tuple[Side, Side] = ("upstream", "downstream")
DEFAULT_LIMIT = 10_000


class Question(NamedTuple):
    root: Reference
    direction: Side | Literal["both"] = "both"
    depth: int = 1
    include_indirect: bool = False
    limit: int = DEFAULT_LIMIT
    include_deleted: bool = False

    @property
    def sides(self) -> list[Side]:
        return [side for side in SIDES if self.direction in (side, "both")]

    def hidden_until(self, horizons: Horizons) -> int | None:
        return None if self.include_deleted else horizons.hidden_until()


class Node(NamedTuple):
    key: str
    namespace: str
    name: str
    column: str | None
    levels: dict[Side, int]
    deleted: bool

    @property
    def dataset(self) -> DatasetName:
        return DatasetName(self.namespace, self.name)


class Edge(NamedTuple):
    """`source`, `target` and `via` are keys. `sides` are the walks that followed the edge."""

    source: str
    target: str
    jobs: list[JobStatus]
    via: list[str]
    last_seen: int
    indirect: bool
    sides: set[Side]
    origins: list[str]


class Graph(NamedTuple):
    """Nodes by distance and then key, so the root is first; edges by source and then target."""

    nodes: list[Node]
    edges: list[Edge]
    truncated: bool


class _Way(NamedTuple):
    """A hop, turned the way that data flows."""

    via: list[str]
    edges: Sequence[list[Step]]
    sides: set[Side]


def lineage_of(view: View, question: Question, horizons: Horizons) -> Graph:
    root = find_root(view, question.root)
    hidden_until = question.hidden_until(horizons)
    sight = Sight(question.limit, question.include_indirect, hidden_until, root.dataset.id)
    return graph_around(
        view, [root.id], question.sides, question.depth, sight, columns=root.is_column
    )


def graph_around(
    view: View, roots: list[str], sides: Sequence[Side], depth: int, sight: Sight, *, columns: bool
) -> Graph:
    walks = {
        side: walk(roots, depth, sight.limit, partial(graph.read_steps, view, side, sight))
        for side in sides
    }
    distances, truncated = nearest(list(walks.values()), sight.limit)
    ways = _ways(walks, distances)

    crossed = {node for way in ways.values() for node in way.via}
    pairs = {step.pair for way in ways.values() for steps in way.edges for step in steps}
    names, statuses = graph.describe(view, [*distances, *crossed], pairs, sight, columns=columns)
    nodes = {node: _node(node, names[node], walks) for node in distances.keys() & names.keys()}
    edges = (
        _edge(nodes[source], nodes[target], way, names, statuses)
        for (source, target), way in ways.items()
        # A commit shows its edges a moment before its nodes can be looked up.
        if all(node in names for node in (source, target, *way.via))
    )
    return Graph(
        [nodes[node] for node in sorted(nodes, key=lambda n: (distances[n], nodes[n].key))],
        sorted(filter(None, edges), key=lambda edge: (edge.source, edge.target)),
        truncated,
    )


def _ways(walks: dict[Side, Walk], kept: dict[str, int]) -> dict[tuple[str, str], _Way]:
    ways: dict[tuple[str, str], _Way] = {}
    for side, found in walks.items():
        for node in found.hops.keys() & kept.keys():
            for hop in found.hops[node]:
                if hop.to in kept:
                    ends = (hop.to, node) if side == "upstream" else (node, hop.to)
                    ways.setdefault(ends, _turned(hop, side)).sides.add(side)
    return ways


def _turned(hop: Hop, side: Side) -> _Way:
    direction = -1 if side == "upstream" else 1
    return _Way(hop.via[::direction], hop.edges[::direction], set())


def _node(node: str, name: NodeName, walks: dict[Side, Walk]) -> Node:
    key = name.table_key if name.column is None else column_key(name.table_key, name.column)
    levels = {side: found.levels[node] for side, found in walks.items() if node in found.levels}
    return Node(key, name.namespace, name.name, name.column, levels, name.deleted)


def _edge(
    source: Node,
    target: Node,
    way: _Way,
    names: dict[str, NodeName],
    statuses: dict[str, PairStatus],
) -> Edge | None:
    """Join what several jobs state. None if a commit has removed the edge since the walk.

    A bridge is as old as its oldest part, and indirect if any part is.
    """
    jobs: list[JobStatus] = []
    times, indirect = [], False
    for steps in way.edges:
        stated = [(step, statuses[step.pair]) for step in steps if step.pair in statuses]
        seen = [_seen(step, status, source.column is not None) for step, status in stated]
        if not (known := [time for time in seen if time is not None]):
            return None
        times.append(max(known))
        jobs += sorted({status.job for _, status in stated if status.job})
        indirect = indirect or all(step.indirect for step, _ in stated)
    via = list(dict.fromkeys(names[node].table_key for node in way.via))
    jobs = list(dict.fromkeys(jobs))
    origins = {step.pair == DATABUILDER for steps in way.edges for step in steps}
    named = [DATABUILDER if is_loaded else "events" for is_loaded in sorted(origins)]
    return Edge(source.key, target.key, jobs, via, min(times), indirect, way.sides, named)


def _seen(step: Step, status: PairStatus, between_columns: bool) -> int | None:
    if step.seen is not None:
        return step.seen
    return status.columns_seen if between_columns else status.sources_seen
