"""What lies downstream of some columns, for certain or past a gap in column lineage."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from msgspec.structs import replace

from lineage_backend.lineage.graph import Graph, GraphNode, graph_around
from lineage_backend.lineage.paths import NodePath, extended, paths_from_roots, shortest_paths
from lineage_backend.naming.keys import column_key, split_key
from lineage_backend.naming.names import DatasetName, column_identity
from lineage_backend.store.connection.generations import View
from lineage_backend.store.graph.subgraph import EdgeFilter
from lineage_backend.store.graph.table_edges import table_edges
from .gaps import Gap, gaps_in

# A wide warehouse has many more columns than a lineage tab would show.
DEFAULT_LIMIT = 50_000


class WalkOptions(NamedTuple):
    """`without_pairs` are the ids of pairs whose edges do not count."""

    limit: int
    without_pairs: tuple[str, ...] = ()


class PossiblyAffected(NamedTuple):
    """The tables beyond the gaps."""

    gaps: list[Gap]
    graph: Graph
    paths: dict[str, NodePath]

    def reasons(self) -> dict[str, str]:
        """Return for each table that of the gap which its path crosses."""
        by_target = {gap.edge.target_key: explained(gap) for gap in reversed(self.gaps)}
        crossed = (
            (key, next(by_target[n.key] for n in path.nodes if n.key in by_target and not n.column))
            for key, path in self.paths.items()
        )
        return dict(crossed)


class ColumnReach(NamedTuple):
    """`columns` and `tables` are reached for certain, and hold the starts too."""

    graph: Graph
    columns: dict[str, NodePath]
    tables: dict[str, NodePath]
    beyond: PossiblyAffected


def of_column(view: View, table: GraphNode, column: str, options: WalkOptions) -> ColumnReach:
    """Follow every use of a column, which need not be known."""
    start = view.ids.column_of(view.ids.key(table.key), column_identity(column))
    graph = downstream(view, [start], options, columns=True, indirect=True)
    graph = graph._replace(nodes=graph.nodes or [column_node(table, column)])
    columns = paths_from_roots(graph)
    beyond = possibly_affected(view, list(columns.values()), options, with_filters=True)
    return ColumnReach(graph, columns, by_table(columns.values()), beyond)


def column_node(table: GraphNode, column: str) -> GraphNode:
    return replace(table, key=column_key(table.key, column), column=column, downstream_level=0)


def explained(gap: Gap) -> str:
    edge = gap.edge
    return f"{edge.job.name if edge.job else edge.target.name}: {gap.reason}"


def downstream(
    view: View, ids: list[str], options: WalkOptions, *, columns: bool, indirect: bool = False
) -> Graph:
    limit, without = options
    edge_filter = EdgeFilter(limit, indirect, columns, finds_reach=columns, without_pairs=without)
    return graph_around(view, ids, ["downstream"], 0, edge_filter)


def by_table(columns: Iterable[NodePath]) -> dict[str, NodePath]:
    """Return the shortest of the paths to each table's columns."""
    tables: dict[str, NodePath] = {}
    for path in sorted(columns, key=lambda path: (path.distance, path.node.key)):
        tables.setdefault(split_key(path.node.key)[0], path)
    return tables


def columns_by_table(paths: Iterable[NodePath]) -> dict[str, set[str] | None]:
    """A path to a table stands for all its columns, which is None."""
    found, whole = defaultdict(set), []
    for node in (path.node for path in paths):
        if node.column is None:
            whole.append(node.key)
        else:
            found[split_key(node.key)[0]].add(column_identity(node.column))
    return {**found, **dict.fromkeys(whole)}


def columns_by_name(paths: Collection[NodePath]) -> dict[DatasetName, set[str]]:
    """As `columns_by_table`, without the tables that are reached as a whole."""
    columns = columns_by_table(paths)
    return {p.node.dataset: own for key, p in by_table(paths).items() if (own := columns[key])}


def possibly_affected(
    view: View, columns: list[NodePath], options: WalkOptions, *, with_filters: bool
) -> PossiblyAffected:
    tables = by_table(columns)
    edges = table_edges(view, map(view.ids.key, tables), "downstream", only_in_doubt=True)
    counted = (e for e in edges if e.pair not in options.without_pairs and e.source_key in tables)
    gaps = [
        g
        for g in gaps_in(view, counted, columns_by_table(columns))
        if with_filters or not g.is_filter
    ]
    targets = sorted({view.ids.key(gap.edge.target_key) for gap in gaps})
    graph = downstream(view, targets, options, columns=False)
    nodes = {node.key: node for node in graph.nodes}
    ends = ((gap.edge.source_key, gap.edge.target_key) for gap in gaps)
    starts = [extended(tables[source], nodes[target]) for source, target in ends if target in nodes]
    return PossiblyAffected(gaps, graph, shortest_paths(starts, graph))
