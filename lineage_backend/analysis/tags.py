"""Where the values of tagged columns go."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from lineage_backend.catalog.datasets import datasets_with_keys
from lineage_backend.catalog.facets import load_facets
from lineage_backend.core.errors import UnknownName
from lineage_backend.core.times import END_OF_TIME
from lineage_backend.lineage.graph import Graph, GraphEdge
from lineage_backend.lineage.paths import NodePath, extended, paths_from_roots, titles
from lineage_backend.naming.names import DatasetName, column_identity
from lineage_backend.openlineage.facets import COLUMN_MASKING, LINEAGE_MASKING, ColumnEdge
from lineage_backend.store import search_index
from lineage_backend.store.generations import View
from lineage_backend.store.past import Past
from lineage_backend.store.sql_states import tables_of
from . import reach
from .references import NodeReference

_MASKING = (COLUMN_MASKING, LINEAGE_MASKING)
_SUGGESTED = 20


class TaggedNode(NodeReference, frozen=True):
    distance: int
    path: list[str]


class Tagged(Struct, frozen=True):
    """`masked` are where the values stop, and `unknown` the tables past missing column lineage."""

    tag: str
    columns: list[TaggedNode]
    masked: list[TaggedNode]
    unknown: list[TaggedNode]
    truncated: bool


def trace_tag(view: View, tag: str, limit: int) -> Tagged:
    walking = reach.Walking(limit)
    graph = reach.downstream(view, _tagged_columns(view, tag), walking, columns=True)
    masks, nodes = _masking(view, graph), {node.key: node for node in graph.nodes}
    open_edges = [edge for edge in graph.edges if (edge.source, edge.target) not in masks]
    paths = paths_from_roots(graph._replace(edges=open_edges))
    stops = {
        t: extended(paths[s], nodes[t]) for s, t in sorted(masks) if s in paths and t not in paths
    }
    beyond = reach.possibly_affected(view, list(paths.values()), walking, with_filters=False)
    columns, masked, unknown = (_listed(each.values()) for each in (paths, stops, beyond.paths))
    return Tagged(tag, columns, masked, unknown, graph.truncated or beyond.graph.truncated)


def _tagged_columns(view: View, tag: str) -> list[str]:
    """`PII` also finds `pii=email` and `class=PII`."""
    known, wanted = sorted({name for name, _ in search_index.badges(view)}), tag.strip().casefold()
    names = [n for n in known if wanted in (n.casefold(), *n.casefold().partition("=")[::2])]
    columns = [
        view.ids.column_of(table.id, column_identity(column.name))
        for table in datasets_with_keys(view, search_index.tables_with_badges(view, names))
        for column in table.columns
        if not column.annotations.badges.keys().isdisjoint(names)
    ]
    if not columns:
        others = [name for name in known if name not in names][:_SUGGESTED]
        raise UnknownName(f"tag: no column has the tag {tag!r}.", others)
    return columns


def _masking(view: View, graph: Graph) -> set[tuple[str, str]]:
    """Return the edges that every standing statement of every job marks as masking, or hashes."""
    nodes, past = {node.key: node for node in graph.nodes}, Past(view)
    outputs = {view.ids.dataset(nodes[edge.target].dataset) for edge in graph.edges}
    by_pair = past.standing(past.pairs("upstream", outputs), END_OF_TIME)
    standing = [(pair, statement) for pair, listed in by_pair.items() for statement in listed]
    past.sql.read(
        n for pair, s in standing for n in tables_of(s.lineage[pair].queries, pair.output)
    )
    locations = (each.run.output_facets().get(pair.output, {}) for pair, each in standing)
    verdicts: dict[tuple[DatasetName, ColumnEdge], set[bool]] = defaultdict(set)
    for (pair, statement), facets in zip(
        standing, load_facets(view, locations, _MASKING), strict=True
    ):
        marked = [each for facet in _MASKING for each in facets[facet]]
        masked = {
            edge._replace(source=statement.run.meant_by(view.ids.rules.meant_by(edge.source)))
            for edge in {edge for edge, _ in marked} - {edge for edge, masks in marked if not masks}
        }
        queries = dict.fromkeys(statement.lineage[pair].queries)
        from_sql = past.sql.column_edges(queries, pair.output, with_filters=False)
        masked.update(edge for edge, each in from_sql.items() if each.masks)
        for edge in (*statement.lineage[pair].columns, *from_sql):
            verdicts[pair.output, edge].add(edge in masked)

    def is_masked(edge: GraphEdge) -> bool:
        source, target = nodes[edge.source], nodes[edge.target]
        columns = column_identity(source.column or ""), column_identity(target.column or "")
        return verdicts[target.dataset, ColumnEdge(source.dataset, *columns, False)] == {True}

    return {(edge.source, edge.target) for edge in graph.edges if is_masked(edge)}


def _listed(paths: Iterable[NodePath]) -> list[TaggedNode]:
    return [
        TaggedNode(node.key, node.namespace, node.name, node.column, path.distance, titles(path))
        for path in sorted(paths, key=lambda path: (path.distance, path.node.key))
        if not (node := path.node).deleted
    ]
