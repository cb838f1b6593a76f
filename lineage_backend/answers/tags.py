"""Where the values of tagged columns go."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from lineage_backend.answers import reach
from lineage_backend.answers.shapes import Named
from lineage_backend.answers.spread import Way, spread
from lineage_backend.errors import UnknownName
from lineage_backend.events.model import ColumnEdge
from lineage_backend.events.names import DatasetName, column_identity
from lineage_backend.events.times import END_OF_TIME
from lineage_backend.metadata.tables import tables_with_keys
from lineage_backend.queries.catalog.descriptions import Loader
from lineage_backend.queries.lineage import Edge, Graph
from lineage_backend.store import entries
from lineage_backend.store.generations import View
from lineage_backend.store.past import Past

_FACETS = ("columnLineage", "lineage")
_SUGGESTED = 20


class Carrier(Named, frozen=True, kw_only=True):
    distance: int
    path: list[str]


class Tagged(Struct, frozen=True):
    """`masked` are where the values stop, and `unknown` the tables past missing column lineage."""

    tag: str
    columns: list[Carrier]
    masked: list[Carrier]
    unknown: list[Carrier]
    truncated: bool


def carriers_of(view: View, tag: str, limit: int) -> Tagged:
    graph = reach.downstream(view, _tagged_columns(view, tag), limit, columns=True)
    masks, nodes = _masking(view, graph), {node.key: node for node in graph.nodes}
    open_edges = (edge for edge in graph.edges if (edge.source, edge.target) not in masks)
    ways = spread(reach.from_roots(graph), graph.nodes, open_edges)
    stops = {t: ways[s].on_to(nodes[t]) for s, t in sorted(masks) if s in ways and t not in ways}
    doubt = reach.doubt_beyond(view, reach.by_table(ways.values()), limit)
    columns, masked, unknown = (_listed(each.values()) for each in (ways, stops, doubt.ways))
    return Tagged(tag, columns, masked, unknown, graph.truncated or doubt.graph.truncated)


def _tagged_columns(view: View, tag: str) -> list[str]:
    """`PII` also finds `pii=email` and `class=PII`."""
    known, wanted = sorted({name for name, _ in entries.badges(view)}), tag.strip().casefold()
    names = [n for n in known if wanted in (n.casefold(), *n.casefold().partition("=")[::2])]
    columns = [
        view.ids.column_of(table.id, column_identity(column.name))
        for table in tables_with_keys(view, entries.tables_with_badges(view, names))
        for column in table.columns
        if not column.notes.badges.keys().isdisjoint(names)
    ]
    if not columns:
        others = [name for name in known if name not in names][:_SUGGESTED]
        raise UnknownName(f"tag: no column has the tag {tag!r}.", others)
    return columns


def _masking(view: View, graph: Graph) -> set[tuple[str, str]]:
    """Return the edges that every standing statement of every job marks as masking."""
    nodes, past, loader = {node.key: node for node in graph.nodes}, Past(view), Loader(view)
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

    def is_masked(edge: Edge) -> bool:
        source, target = nodes[edge.source], nodes[edge.target]
        columns = column_identity(source.column or ""), column_identity(target.column or "")
        return verdicts[target.dataset, ColumnEdge(source.dataset, *columns, False)] == {True}

    return {(edge.source, edge.target) for edge in graph.edges if is_masked(edge)}


def _listed(ways: Iterable[Way]) -> list[Carrier]:
    return [
        Carrier(
            node.key, node.namespace, node.name, node.column, distance=way.distance, path=way.titles
        )
        for way in sorted(ways, key=lambda way: (way.distance, way.node.key))
        if not (node := way.node).deleted
    ]
