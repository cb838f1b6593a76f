"""The graph around a dataset or a column."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from typing import Literal, NamedTuple

from lineage_backend.events.keys import column_key
from lineage_backend.queries.lookup import Reference, find_root
from lineage_backend.rules.walk import Step, Walk, nearest, walk
from lineage_backend.store import graph
from lineage_backend.store.catalog import JobStatus
from lineage_backend.store.database import Runner
from lineage_backend.store.graph import NodeName, PairStatus, Side

SIDES: tuple[Side, Side] = ("upstream", "downstream")
DEFAULT_LIMIT = 10_000


class Question(NamedTuple):
    root: Reference
    direction: Side | Literal["both"] = "both"
    depth: int = 1
    include_indirect: bool = False
    limit: int = DEFAULT_LIMIT


class Node(NamedTuple):
    key: str
    namespace: str
    name: str
    column: str | None
    levels: dict[Side, int]


class Edge(NamedTuple):
    """`source` and `target` are keys. `sides` are the walks that followed the edge."""

    source: str
    target: str
    jobs: list[JobStatus]
    last_seen: int
    indirect: bool
    sides: set[Side]


class Graph(NamedTuple):
    """Nodes by distance and then key, so the root is first; edges by source and then target."""

    nodes: list[Node]
    edges: list[Edge]
    truncated: bool


def lineage_of(runner: Runner, question: Question) -> Graph:
    root = find_root(runner, question.root)
    walks = {
        side: _walk(runner, root.id, side, question)
        for side in SIDES
        if question.direction in (side, "both")
    }
    distances, truncated = nearest(list(walks.values()), question.limit)

    followed: dict[tuple[str, str], list[tuple[Side, Step]]] = defaultdict(list)
    for side, found in walks.items():
        for node in found.steps.keys() & distances.keys():
            for step in found.steps[node]:
                if step.to in distances:
                    ends = (step.to, node) if side == "upstream" else (node, step.to)
                    followed[ends].append((side, step))

    pairs = {step.pair for steps in followed.values() for _, step in steps}
    names, statuses = graph.describe(runner, distances, pairs, columns=root.is_column)
    nodes = {node: _node(node, name, walks) for node, name in names.items()}
    edges = (
        _edge(nodes[source].key, nodes[target].key, steps, statuses, root.is_column)
        for (source, target), steps in followed.items()
        # A commit shows its edges a moment before its nodes can be looked up.
        if source in nodes and target in nodes
    )
    return Graph(
        [nodes[node] for node in sorted(nodes, key=lambda n: (distances[n], nodes[n].key))],
        sorted(filter(None, edges), key=lambda edge: (edge.source, edge.target)),
        truncated,
    )


def _walk(runner: Runner, root: str, side: Side, question: Question) -> Walk:
    steps_from = partial(
        graph.read_steps,
        runner,
        side=side,
        limit=question.limit,
        include_indirect=question.include_indirect,
    )
    return walk(root, question.depth, question.limit, steps_from)


def _node(node: str, name: NodeName, walks: dict[Side, Walk]) -> Node:
    key = name.table_key if name.column is None else column_key(name.table_key, name.column)
    levels = {side: found.levels[node] for side, found in walks.items() if node in found.levels}
    return Node(key, name.namespace, name.name, name.column, levels)


def _edge(
    source: str,
    target: str,
    steps: Iterable[tuple[Side, Step]],
    statuses: dict[str, PairStatus],
    between_columns: bool,
) -> Edge | None:
    """Join what several jobs state. None if a commit has removed the edge since the walk."""
    jobs, times, sides, indirect = set(), [], set(), True
    for side, step in steps:
        if status := statuses.get(step.pair):
            latest = status.columns_seen if between_columns else status.sources_seen
            if (seen := latest if step.seen is None else step.seen) is not None:
                times.append(seen)
                jobs.add(status.job)
                sides.add(side)
                indirect = indirect and bool(step.indirect)
    if not times:
        return None
    return Edge(source, target, sorted(filter(None, jobs)), max(times), indirect, sides)
