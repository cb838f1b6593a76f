"""What lies downstream of some columns, for certain or past missing column lineage."""

from collections.abc import Iterable
from typing import NamedTuple

from lineage_backend.lineage.graph import Graph, graph_around
from lineage_backend.lineage.paths import NodePath, extended, shortest_paths
from lineage_backend.naming.keys import split_key
from lineage_backend.store.generations import View
from lineage_backend.store.graph import EdgeFilter, EdgeWithoutColumns, edges_without_columns

# A wide warehouse has many more columns than a lineage tab would show.
DEFAULT_LIMIT = 50_000


class PossiblyAffected(NamedTuple):
    """The tables beyond the edges that have no column lineage."""

    edges: list[EdgeWithoutColumns]
    graph: Graph
    paths: dict[str, NodePath]


def downstream(
    view: View, ids: list[str], limit: int, *, columns: bool, indirect: bool = False
) -> Graph:
    return graph_around(view, ids, ["downstream"], 0, EdgeFilter(limit, indirect, columns))


def by_table(columns: Iterable[NodePath]) -> dict[str, NodePath]:
    """Return the shortest of the paths to each table's columns."""
    tables: dict[str, NodePath] = {}
    for path in sorted(columns, key=lambda path: (path.distance, path.node.key)):
        tables.setdefault(split_key(path.node.key)[0], path)
    return tables


def possibly_affected(view: View, tables: dict[str, NodePath], limit: int) -> PossiblyAffected:
    unmapped = edges_without_columns(view, tables)
    graph = downstream(
        view, sorted({view.ids.key(e.target) for e in unmapped}), limit, columns=False
    )
    nodes = {node.key: node for node in graph.nodes}
    starts = [extended(tables[e.source], nodes[e.target]) for e in unmapped if e.target in nodes]
    return PossiblyAffected(unmapped, graph, shortest_paths(starts, graph))
