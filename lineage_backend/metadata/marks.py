"""The badges and the use of the tables and columns in a lineage reply."""

from collections.abc import Sequence
from typing import NamedTuple

from lineage_backend.events.keys import split_key, table_key
from lineage_backend.events.names import column_identity
from lineage_backend.metadata.notes import Notes
from lineage_backend.metadata.tables import DELETED
from lineage_backend.queries.lineage import Node
from lineage_backend.rules.resources import Resource
from lineage_backend.store import edits, loaded
from lineage_backend.store.database import Runner
from lineage_backend.store.ids import resource_id


class Marks(NamedTuple):
    usage: int
    badges: dict[str, str]


def marks_of(runner: Runner, nodes: Sequence[Node]) -> dict[str, Marks]:
    """Return them by key. They are of no generation."""
    ids = {
        n.key: resource_id(Resource("Table" if n.column is None else "Column", n.key))
        for n in nodes
    }
    stored = loaded.reads_and_badges(runner, ids.values())
    keys = {node.key: {split_key(node.key)[0], table_key(node.dataset)} for node in nodes}
    written = edits.of(runner, {k: [Resource("Table", t) for t in ts] for k, ts in keys.items()})

    def marks(node: Node) -> Marks:
        usage, badges = stored.get(ids[node.key], (0, {}))
        column = node.column and column_identity(node.column)
        own = (edit for edit in written[node.key] if edit.column == column)
        return Marks(
            usage, Notes(badges=(DELETED if node.deleted else {}) | badges).edited(own).badges
        )

    return {node.key: marks(node) for node in nodes}
