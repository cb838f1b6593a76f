"""The shortest path between two datasets, or two columns."""

from contextlib import suppress
from itertools import pairwise, product
from typing import NamedTuple

from msgspec.structs import replace

from lineage_backend.catalog.lookup import DatasetReference
from lineage_backend.core.errors import BadInput, UnknownName
from lineage_backend.core.walk import Path
from lineage_backend.lineage.graph import Graph, GraphNode, LineageQuery, lineage_of
from lineage_backend.lineage.paths import shortest_paths
from lineage_backend.naming.keys import split_key
from lineage_backend.naming.names import DatasetName
from lineage_backend.store.connection.generations import View
from lineage_backend.store.graph.subgraph import SIDES, Side
from lineage_backend.store.history.past import Past
from lineage_backend_client.replies.verdicts import Doubt
from ..references import node_reference
from ..turns import turns_with_columns
from ..unseen import Unseen
from ..verdict import Judgement, doubt, judgement
from . import reach
from .gate import changes_in

_NOT_OF_TODAY = "their tables are joined, and gaps in column lineage are known only for today"


class Way(NamedTuple):
    """With no path, `graph` has the root alone and no edge."""

    graph: Graph
    judged: Judgement


def path_between(view: View, query: LineageQuery, target: DatasetReference) -> Way:
    """Look downstream, then upstream. Between columns, values go first, and then any use."""
    ends = [_end(view, each) for each in (query.root, target)]
    if (ends[0].column is None) != (ends[1].column is None):
        raise BadInput("to: a path joins two datasets or two columns; give both a column")
    kinds = dict.fromkeys([query.include_indirect, ends[0].column is not None])
    graphs = []
    for indirect, side in product(kinds, SIDES[::-1]):
        # A deleted dataset that is asked for must not be bridged.
        shown = query.include_deleted or ends[1].deleted
        asked = query._replace(direction=side, depth=0, include_deleted=shown)
        with suppress(UnknownName):
            graphs.append(graph := lineage_of(view, asked._replace(include_indirect=indirect)))
            paths = shortest_paths([Path(graph.nodes[0])], _outward(graph, side), side)
            if path := paths.get(ends[1].key):
                return _along(graph, path.nodes, side)
    empty = Graph(graphs[0].nodes[:1] if graphs else ends[:1], [], False, False, None)
    return _past_gaps(view, query, ends, empty._replace(truncated=any(g.truncated for g in graphs)))


def _end(view: View, reference: DatasetReference) -> GraphNode:
    """A column need not be known, if its table's schema is partial."""
    with suppress(UnknownName):
        return lineage_of(view, LineageQuery(reference, limit=1)).nodes[0]
    table, column, _ = next(changes_in(view, reference))
    node = GraphNode(table.key, table.namespace, table.name, None, None, 0, False)
    return reach.column_node(node, column) if column else node


def _along(graph: Graph, nodes: list[GraphNode], side: Side) -> Way:
    edges, turn = {(e.source, e.target): e for e in graph.edges}, -1 if side == "upstream" else 1
    ends = ([a.key, b.key][::turn] for a, b in pairwise(nodes))
    found = graph._replace(nodes=nodes, edges=[edges[s, t] for s, t in ends], truncated=False)
    return Way(found, judgement(True, [], truncated=False))


def _past_gaps(view: View, query: LineageQuery, ends: list[GraphNode], empty: Graph) -> Way:
    """Ask of each end what `impact` asks, and see whether the other end is or may be reached."""
    options, doubts, below = reach.WalkOptions(query.limit), list[Doubt](), set[DatasetName]()
    past = Past(view)
    truncated, is_of_today = empty.truncated, query.as_of is None and query.since is None
    for (start, end), side in zip((ends, ends[::-1]), SIDES[::-1], strict=True):
        key, other = split_key(start.key)[0], split_key(end.key)[0]
        table = replace(start, key=key, column=None)
        if start.column and (is_of_today or _are_joined(view, query, key, other)):
            graph, columns, tables, beyond = reach.of_column(view, table, start.column, options)
            if is_of_today and end.key in columns:
                return _along(graph, columns[end.key].nodes[:: 1 if start is ends[0] else -1], side)
            if reason := beyond.reasons().get(other) or (not is_of_today and _NOT_OF_TODAY):
                doubts.append(doubt("column_lineage", reason, node_reference(end)))
            turns = turns_with_columns(past, reach.columns_by_name(columns.values()))
            doubts += (each.doubt for each in turns)
            below.update(path.node.dataset for path in (*tables.values(), *beyond.paths.values()))
            truncated = truncated or graph.truncated or beyond.graph.truncated
        else:
            graph = reach.downstream(view, [view.ids.key(key)], options, columns=False)
            below.update(node.dataset for node in graph.nodes)
    doubts += Unseen(past).doubts_of_readers(below)
    return Way(empty._replace(truncated=truncated), judgement(False, doubts, truncated))


def _are_joined(view: View, query: LineageQuery, source: str, target: str) -> bool:
    asked = query._replace(root=DatasetReference(key=source), direction="downstream", depth=0)
    nodes = lineage_of(view, asked._replace(include_deleted=True)).nodes
    return any(node.key == target for node in nodes[1:])


def _outward(graph: Graph, side: Side) -> Graph:
    """Keep the edges that lead one level further. Levels count a deleted dataset that is shown."""
    levels = {node.key: getattr(node, f"{side}_level") for node in graph.nodes}
    step = -1 if side == "upstream" else 1
    return graph._replace(
        edges=[e for e in graph.edges if levels[e.target] - levels[e.source] == step]
    )
