"""The badges and the use of the tables and columns in a lineage reply."""

from operator import itemgetter

from lineage_backend.events.keys import split_key, table_key
from lineage_backend.events.names import column_identity
from lineage_backend.metadata.notes import Notes
from lineage_backend.metadata.tables import DELETED
from lineage_backend.queries.lineage import Graph, Node
from lineage_backend.rules.resources import Resource
from lineage_backend.store.database import Runner
from lineage_backend.store.ids import resource_id
from lineage_backend.store.marks import Marks, read_marks

UNMARKED = Marks(0, {})


def marks_of(runner: Runner, graph: Graph) -> dict[str, Marks]:
    """Return them by key, for those around the root that have any. They are of no generation."""
    nodes = [node for node in graph.nodes[1:] if graph.may_be_marked or node.deleted]
    ids = [_ids(node) for node in nodes]
    edited = {table for _, tables in ids for table in tables}
    stored, written = read_marks(runner, (own for own, _ in ids), edited) if nodes else ({}, {})
    found = {}
    for node, (own, tables) in zip(nodes, ids, strict=True):
        edits = [edit for table in tables for edit in written.get(table, ())] if written else []
        if edits or node.deleted or own in stored:
            usage, badges = stored.get(own, UNMARKED)
            column = node.column and column_identity(node.column)
            own_edits = (e for _, e in sorted(edits, key=itemgetter(0)) if e.column == column)
            notes = Notes(badges=(DELETED if node.deleted else {}) | badges)
            found[node.key] = Marks(usage, notes.edited(own_edits).badges)
    return found


def _ids(node: Node) -> tuple[str, set[str]]:
    """Return the id of the loaded node, and those of its table under each key that it has had."""
    key = node.key if node.column is None else split_key(node.key)[0]
    table = resource_id(Resource("Table", key))
    own = table if node.column is None else resource_id(Resource("Column", node.key))
    plain = table_key(node.dataset)
    return own, {table} if plain == key else {table, resource_id(Resource("Table", plain))}
