"""Where the values of tagged columns go."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from lineage_backend.analysis import reach
from lineage_backend.analysis.references import NodeReference
from lineage_backend.catalog.facets import FacetLoader
from lineage_backend.catalog.tables import tables_with_keys
from lineage_backend.core.errors import UnknownName
from lineage_backend.core.times import END_OF_TIME
from lineage_backend.lineage.graph import Graph, GraphEdge
from lineage_backend.lineage.paths import Path, spread
from lineage_backend.naming.names import DatasetName, column_identity
from lineage_backend.openlineage.events import ColumnEdge
from lineage_backend.store import search_index
from lineage_backend.store.generations import View
from lineage_backend.store.past import Past

_FACETS = ("columnLineage", "lineage")
_SUGGESTED = 20


class TaggedNode(NodeReference, frozen=True, kw_only=True):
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
    graph = reach.downstream(view, _tagged_columns(view, tag), limit, columns=True)
    masks, nodes = _masking(view, graph), {node.key: node for node in graph.nodes}
    open_edges = (edge for edge in graph.edges if (edge.source, edge.target) not in masks)
    ways = spread(reach.from_roots(graph), graph.nodes, open_edges)
    stops = {t: ways[s].on_to(nodes[t]) for s, t in sorted(masks) if s in ways and t not in ways}
    doubt = reach.possibly_affected(view, reach.by_table(ways.values()), limit)
    columns, masked, unknown = (_listed(each.values()) for each in (ways, stops, doubt.ways))
    return Tagged(tag, columns, masked, unknown, graph.truncated or doubt.graph.truncated)


def _tagged_columns(view: View, tag: str) -> list[str]:
    """`PII` also finds `pii=email` and `class=PII`."""
    known, wanted = sorted({name for name, _ in search_index.badges(view)}), tag.strip().casefold()
    names = [n for n in known if wanted in (n.casefold(), *n.casefold().partition("=")[::2])]
    columns = [
        view.ids.column_of(table.id, column_identity(column.name))
        for table in tables_with_keys(view, search_index.tables_with_badges(view, names))
        for column in table.columns
        if not column.notes.badges.keys().isdisjoint(names)
    ]
    if not columns:
        others = [name for name in known if name not in names][:_SUGGESTED]
        raise UnknownName(f"tag: no column has the tag {tag!r}.", others)
    return columns


def _masking(view: View, graph: Graph) -> set[tuple[str, str]]:
    """Return the edges that every standing statement of every job marks as masking."""
    nodes, past, loader = {node.key: node for node in graph.nodes}, Past(view), FacetLoader(view)
    outputs = {view.ids.dataset(nodes[edge.target].dataset) for edge in graph.edges}
    said = [
        (pair, each, loader.describe(each.run.output_facets().get(pair.output, {}), only=_FACETS))
        for pair, statements in past.standing(past.pairs("upstream", outputs), END_OF_TIME).items()
        for each in statements
    ]
    loader.load()
    verdicts: dict[tuple[DatasetName, ColumnEdge], set[bool]] = defaultdict(set)
    for pair, statement, about in said:
        masked = {
            edge._replace(source=statement.run.meant_by(view.ids.rules.meant_by(edge.source)))
            for edge in about.masked_edges
        }
        for edge in statement.lineage[pair].columns:
            verdicts[pair.output, edge].add(edge in masked)

    def is_masked(edge: GraphEdge) -> bool:
        source, target = nodes[edge.source], nodes[edge.target]
        columns = column_identity(source.column or ""), column_identity(target.column or "")
        return verdicts[target.dataset, ColumnEdge(source.dataset, *columns, False)] == {True}

    return {(edge.source, edge.target) for edge in graph.edges if is_masked(edge)}


def _listed(ways: Iterable[Path]) -> list[TaggedNode]:
    return [
        TaggedNode(
            node.key, node.namespace, node.name, node.column, distance=way.distance, path=way.titles
        )
        for way in sorted(ways, key=lambda way: (way.distance, way.node.key))
        if not (node := way.node).deleted
    ]
