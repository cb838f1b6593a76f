"""The edges that people have added or hidden. They are kept as edits, by their datasets' names."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

import msgspec

from lineage_backend.amundsen.resources import Edit, Resource
from lineage_backend.naming.names import DatasetName
from . import edits
from .database import Runner
from .generations import View
from .ids import Ids, resource_id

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
    stored = edits.of(runner, {action: [resource] for action, resource in _LISTS.items()})
    return sorted(StoredEdge(a, _ends(e.name), e.value or "") for a in stored for e in stored[a])


def write(transaction: Runner, edge: StoredEdge) -> None:
    edits.write(transaction, [_LISTS[edge.action]], Edit("edge", _name(edge), edge.note))


def remove(transaction: Runner, edge: StoredEdge) -> None:
    edits.forget(transaction, [_LISTS[edge.action]], "edge", names=[_name(edge)])


def ids_of(ids: Ids, ends: Ends) -> tuple[str, str]:
    """The naming rules may have changed since the names were stored."""
    source, target = (ids.dataset(ids.rules.meant_by(name)) for name in ends)
    return source, target


def hidden_in(ids: Ids, edit_names: Iterable[str]) -> set[tuple[str, str]]:
    return {ids_of(ids, _ends(name)) for name in edit_names if name}


def hidden(view: View) -> set[tuple[str, str]]:
    [stored] = edits.of(view.runner, {"": [_LISTS["hide"]]}).values()
    return hidden_in(view.ids, (edit.name for edit in stored))


def _name(edge: StoredEdge) -> str:
    return msgspec.json.encode(edge.ends).decode()


def _ends(name: str) -> Ends:
    return msgspec.json.decode(name, type=Ends)
