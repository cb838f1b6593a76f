"""The shortest path between two datasets, or two columns."""

from itertools import pairwise

from lineage_backend.catalog.lookup import DatasetReference
from lineage_backend.core.errors import BadInput
from lineage_backend.core.walk import Path
from lineage_backend.lineage.graph import Graph, LineageQuery, lineage_of
from lineage_backend.lineage.paths import shortest_paths
from lineage_backend.store.generations import View
from lineage_backend.store.graph import SIDES, Side


def path_between(view: View, query: LineageQuery, target: DatasetReference) -> Graph:
    """Look downstream, then upstream. With no path, there is the root alone and no edge."""
    end = lineage_of(view, query._replace(root=target, depth=1, limit=1)).nodes[0]
    truncated = False
    for side in SIDES[::-1]:
        # A deleted dataset that is asked for must not be bridged.
        shown = query.include_deleted or end.deleted
        asked = query._replace(direction=side, depth=0, include_deleted=shown)
        graph = lineage_of(view, asked)
        root, truncated = graph.nodes[0], truncated or graph.truncated
        if (root.column is None) != (end.column is None):
            raise BadInput("to: a path joins two datasets or two columns; give both a column")
        paths = shortest_paths([Path(root)], _outward(graph, side), side)
        if path := paths.get(end.key):
            nodes, edges = path.nodes, {(e.source, e.target): e for e in graph.edges}
            turn = -1 if side == "upstream" else 1
            ends = ([a.key, b.key][::turn] for a, b in pairwise(nodes))
            return graph._replace(
                nodes=nodes, edges=[edges[s, t] for s, t in ends], truncated=False
            )
    return graph._replace(nodes=[root], edges=[], truncated=truncated)


def _outward(graph: Graph, side: Side) -> Graph:
    """Keep the edges that lead one level further. Levels count a deleted dataset that is shown."""
    levels = {node.key: getattr(node, f"{side}_level") for node in graph.nodes}
    step = -1 if side == "upstream" else 1
    return graph._replace(
        edges=[e for e in graph.edges if levels[e.target] - levels[e.source] == step]
    )
