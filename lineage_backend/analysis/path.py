"""The shortest way between two datasets, or two columns."""

from itertools import pairwise

from lineage_backend.catalog.lookup import DatasetReference
from lineage_backend.core.errors import BadInput
from lineage_backend.core.retention import RetentionSettings
from lineage_backend.lineage.graph import Graph, LineageQuery, lineage_of
from lineage_backend.lineage.paths import Path, spread
from lineage_backend.store.generations import View
from lineage_backend.store.graph import SIDES


def path_between(
    view: View, question: LineageQuery, target: DatasetReference, retention: RetentionSettings
) -> Graph:
    """Look downstream, then upstream. With no way, there is the root alone and no edge."""
    end = lineage_of(view, question._replace(root=target, depth=1, limit=1), retention).nodes[0]
    truncated = False
    for side in SIDES[::-1]:
        # A deleted dataset that is asked for must not be bridged.
        shown = question.include_deleted or end.deleted
        asked = question._replace(direction=side, depth=0, include_deleted=shown)
        graph = lineage_of(view, asked, retention)
        root, truncated = graph.nodes[0], truncated or graph.truncated
        if (root.column is None) != (end.column is None):
            raise BadInput("to: a path joins two datasets or two columns; give both a column")
        ways = spread([Path(root)], graph.nodes, graph.edges, upstream=side == "upstream")
        if way := ways.get(end.key):
            nodes, edges = list(way.back())[::-1], {(e.source, e.target): e for e in graph.edges}
            turn = -1 if side == "upstream" else 1
            ends = ([a.key, b.key][::turn] for a, b in pairwise(nodes))
            return graph._replace(
                nodes=nodes, edges=[edges[s, t] for s, t in ends], truncated=False
            )
    return graph._replace(nodes=[root], edges=[], truncated=truncated)
