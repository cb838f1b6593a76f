"""A resource that only databuilder makes, with what people wrote on it."""

from collections.abc import Iterable
from typing import NamedTuple

from lineage_backend.errors import UnknownName
from lineage_backend.metadata.notes import Notes, loaded_notes
from lineage_backend.rules.resources import Link, Node, Resource
from lineage_backend.store import edits, loaded
from lineage_backend.store.generations import View
from lineage_backend.store.ids import resource_id


class Described(NamedTuple):
    node: Node
    links: list[Link]
    notes: Notes


def described(view: View, nodes: Iterable[Node]) -> list[Described]:
    wanted = {node.id: node for node in nodes if node.is_loaded}
    links = loaded.links(view.runner, wanted)
    written = edits.of(view.runner, {i: [Resource(n.label, n.key)] for i, n in wanted.items()})
    return [
        Described(node, links[i], loaded_notes(links[i]).edited(written[i]))
        for i, node in wanted.items()
    ]


def with_keys(view: View, label: str, keys: Iterable[str]) -> list[Described]:
    """Return those that exist, in the order asked."""
    ids = [resource_id(Resource(label, key)) for key in keys]
    nodes = loaded.nodes(view.runner, ids)
    return described(view, (nodes[each] for each in ids if each in nodes))


def called(view: View, label: str, key: str) -> Described:
    if not (found := with_keys(view, label, [key])):
        raise UnknownName(f"key: no {label.lower()} has the key {key!r}.")
    return found[0]
