"""The edges that people have added or hidden. They are kept as edits, by their datasets' names."""

from typing import Literal, NamedTuple

import msgspec

from lineage_backend.amundsen.resources import Edit, Resource
from lineage_backend.naming.names import DatasetName
from ..catalog import edits
from ..connection.database import Runner
from ..connection.ids import Ids, resource_id

Action = Literal["add", "hide"]
Ends = tuple[DatasetName, DatasetName]
_LISTS: dict[Action, Resource] = {
    "add": Resource("Corrections", "add"),
    "hide": Resource("Corrections", "hide"),
}
HIDDEN_EDGES = resource_id(_LISTS["hide"])


class StoredEdge(NamedTuple):
    action: Action
    ends: Ends
    note: str


def listed(runner: Runner) -> list[StoredEdge]:
    return [edge for edge, _ in with_authors(runner)]


def with_authors(runner: Runner) -> list[tuple[StoredEdge, edits.Made]]:
    every = ((action, e) for action, own in _LISTS.items() for e in edits.made(runner, [own]))
    return sorted((StoredEdge(a, ends_in(e.edit.name), e.edit.value or ""), e) for a, e in every)


def write(transaction: Runner, edge: StoredEdge) -> None:
    edits.write(transaction, [_LISTS[edge.action]], Edit("edge", _name(edge), edge.note))


def remove(transaction: Runner, edge: StoredEdge) -> None:
    edits.forget(transaction, [_LISTS[edge.action]], "edge", names=[_name(edge)])


def ids_of(ids: Ids, ends: Ends) -> tuple[str, str]:
    """The naming rules may have changed since the names were stored."""
    source, target = (ids.dataset(ids.rules.meant_by(name)) for name in ends)
    return source, target


def names_of_hidden(runner: Runner) -> list[str]:
    [stored] = edits.of(runner, {"": [_LISTS["hide"]]}).values()
    return [edit.name for edit in stored]


def _name(edge: StoredEdge) -> str:
    return msgspec.json.encode(edge.ends).decode()


def ends_in(name: str) -> Ends:
    return msgspec.json.decode(name, type=Ends)
