"""A resource that only databuilder makes, with what people wrote on it."""

from collections.abc import Iterable
from typing import NamedTuple

from lineage_backend.amundsen.resources import Link, LoadedNode, Resource
from lineage_backend.core.errors import UnknownName
from lineage_backend.store import edits, loaded
from lineage_backend.store.generations import View
from lineage_backend.store.ids import resource_id
from .annotations import Annotations, loaded_annotations


class LoadedResource(NamedTuple):
    node: LoadedNode
    links: list[Link]
    annotations: Annotations


def loaded_resources(view: View, nodes: Iterable[LoadedNode]) -> list[LoadedResource]:
    wanted = {node.id: node for node in nodes if node.is_loaded}
    links = loaded.links(view.runner, wanted)
    written = edits.of(view.runner, {i: [Resource(n.label, n.key)] for i, n in wanted.items()})
    return [
        LoadedResource(node, links[i], loaded_annotations(links[i]).edited(written[i]))
        for i, node in wanted.items()
    ]


def loaded_with_keys(view: View, label: str, keys: Iterable[str]) -> list[LoadedResource]:
    """Return those that exist, in the order asked."""
    ids = [resource_id(Resource(label, key)) for key in keys]
    nodes = loaded.nodes(view.runner, ids)
    return loaded_resources(view, (nodes[each] for each in ids if each in nodes))


def loaded_with_key(view: View, label: str, key: str) -> LoadedResource:
    if not (found := loaded_with_keys(view, label, [key])):
        raise UnknownName(f"key: no {label.lower()} has the key {key!r}.")
    return found[0]
