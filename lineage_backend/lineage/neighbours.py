"""How many tables lie beside each of a graph's, also on the side that the walk did not take."""

from collections import Counter

from lineage_backend.naming.keys import split_key
from lineage_backend.store.connection.generations import View
from lineage_backend.store.graph.subgraph import SIDES, EdgeFilter
from lineage_backend_client.replies.graph import Neighbours
from .graph import Graph, LineageQuery, graph_around

_TABLES = EdgeFilter(50_000, False, False)


def neighbours_in(view: View, graph: Graph, query: LineageQuery) -> dict[str, Neighbours]:
    """The tables at the walk's last level are left out, and deleted ones are not counted."""
    keys = {
        split_key(node.key)[0]
        for node in graph.nodes
        if not query.depth or (node.upstream_level or node.downstream_level or 0) < query.depth
    }
    near = graph_around(view, sorted(map(view.ids.key, keys)), SIDES, 1, _TABLES, query.until)
    alive = {node.key for node in near.nodes if not node.deleted}
    ends = {(e.source, e.target) for e in near.edges if {e.source, e.target} <= alive}
    into, out_of = Counter(each[1] for each in ends), Counter(each[0] for each in ends)
    return {key: Neighbours(into[key], out_of[key]) for key in sorted(keys)}
