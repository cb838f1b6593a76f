"""How far some columns reach: to other columns for certain, and to tables where nobody has said."""

from collections.abc import Iterable
from typing import NamedTuple

from lineage_backend.lineage.graph import Graph, graph_around
from lineage_backend.lineage.paths import Path, spread
from lineage_backend.naming.keys import split_key
from lineage_backend.store.generations import View
from lineage_backend.store.graph import EdgeFilter, EdgeWithoutColumns, edges_without_columns

# A wide warehouse has many more columns than a lineage tab would show.
DEFAULT_LIMIT = 50_000


class PossiblyAffected(NamedTuple):
    """The tables beyond the edges that have no column lineage."""

    edges: list[EdgeWithoutColumns]
    graph: Graph
    ways: dict[str, Path]


def downstream(
    view: View, ids: list[str], limit: int, *, columns: bool, indirect: bool = False
) -> Graph:
    return graph_around(view, ids, ["downstream"], 0, EdgeFilter(limit, indirect), columns=columns)


def from_roots(graph: Graph) -> list[Path]:
    return [Path(node) for node in graph.nodes if node.downstream_level == 0]


def by_table(columns: Iterable[Path]) -> dict[str, Path]:
    """Return the shortest of the ways to each table's columns."""
    tables: dict[str, Path] = {}
    for way in sorted(columns, key=lambda way: (way.distance, way.node.key)):
        tables.setdefault(split_key(way.node.key)[0], way)
    return tables


def possibly_affected(view: View, tables: dict[str, Path], limit: int) -> PossiblyAffected:
    blind = edges_without_columns(view, tables)
    graph = downstream(view, sorted({view.ids.key(e.target) for e in blind}), limit, columns=False)
    nodes = {node.key: node for node in graph.nodes}
    starts = [tables[e.source].on_to(nodes[e.target]) for e in blind if e.target in nodes]
    return PossiblyAffected(blind, graph, spread(starts, graph.nodes, graph.edges))
