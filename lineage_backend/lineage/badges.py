"""The badges and read counts of the nodes in a lineage reply."""

from operator import itemgetter
from typing import NamedTuple

from lineage_backend.amundsen.resources import Resource
from lineage_backend.catalog.annotations import Annotations
from lineage_backend.catalog.dataset import DELETED_BADGE
from lineage_backend.naming.keys import split_key, table_key
from lineage_backend.store.catalog.badges_and_usage import BadgesAndUsage, read_badges_and_usage
from lineage_backend.store.connection.database import Runner
from lineage_backend.store.connection.generations import View
from lineage_backend.store.connection.ids import resource_id
from .graph import Graph, GraphNode

NO_BADGES_OR_USAGE = BadgesAndUsage(0, {})


class NodeBadges(NamedTuple):
    """`writes` counts the store's changes so far. It is None if `by_key` has no table."""

    by_key: dict[str, BadgesAndUsage]
    writes: int | None


def badges_and_usage_of(runner: Runner, graph: Graph) -> NodeBadges:
    """With no reads loaded, a table's usage is how many jobs read it."""
    nodes = [node for node in graph.nodes[1:] if graph.has_loads_or_edits or node.deleted]
    tables = [node.key for node in graph.nodes[1:] if node.column is None]
    if not (nodes or tables):
        return NodeBadges({}, None)
    assert graph.live, "a graph has been read from some generation"
    ids = [_ids(node) for node in nodes]
    loaded, edited = (own for own, _ in ids), {key for _, keys in ids for key in keys}
    stored, found = read_badges_and_usage(View(runner, graph.live), loaded, edited, tables), {}
    for node, (own, keys) in zip(nodes, ids, strict=True):
        edits = [edit for key in keys for edit in stored.edits.get(key, ())]
        if edits or node.deleted or own in stored.loaded:
            usage, badges = stored.loaded.get(own, NO_BADGES_OR_USAGE)
            in_order = (edit for _, edit in sorted(edits, key=itemgetter(0)))
            annotations = Annotations(badges=(DELETED_BADGE if node.deleted else {}) | badges)
            found[node.key] = BadgesAndUsage(
                usage, annotations.edited(in_order, node.column).badges
            )
    for key in tables:
        usage, badges = found.get(key, NO_BADGES_OR_USAGE)
        found[key] = BadgesAndUsage(usage or stored.readers[key], badges)
    return NodeBadges(found, stored.writes if tables else None)


def _ids(node: GraphNode) -> tuple[str, set[str]]:
    """Return the id of the loaded node, and those of its table under each key that it has had."""
    key = node.key if node.column is None else split_key(node.key)[0]
    table = resource_id(Resource("Table", key))
    own = table if node.column is None else resource_id(Resource("Column", node.key))
    plain = table_key(node.dataset)
    return own, {table} if plain == key else {table, resource_id(Resource("Table", plain))}
