"""Finds the dataset or the column that a name or a key means."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from lineage_backend.core.errors import BadInput, UnknownDataset, UnknownName
from lineage_backend.core.pages import Page
from lineage_backend.naming.explaining import NameMeaning, NameStep, meaning_of
from lineage_backend.naming.keys import split_key, unescaped
from lineage_backend.naming.names import DatasetName, column_identity, dataset_name
from lineage_backend.naming.near_matches import near_matches
from lineage_backend.store import catalog, lookup
from lineage_backend.store.generations import View
from lineage_backend.store.ids import Ids
from lineage_backend.store.lookup import DatasetNode, Match

_MOST_NAMESPACES = 1000


class DatasetReference(NamedTuple):
    """A namespace and a name, or a key, or `find`: a key or a name that one namespace has."""

    namespace: str | None = None
    name: str | None = None
    key: str | None = None
    find: str | None = None
    column: str | None = None


class Root(NamedTuple):
    id: str
    dataset: DatasetNode


class RootIds(NamedTuple):
    """The ids of a dataset or a column, and of its dataset."""

    id: str
    dataset: str

    @property
    def is_column(self) -> bool:
        return self.id != self.dataset


def likely_root(ids: Ids, reference: DatasetReference) -> RootIds | None:
    """Return what `find_root` tries first."""
    column = reference.column
    if reference.namespace and reference.name:
        key = ids.rules.key(DatasetName(reference.namespace, reference.name))
    else:
        key, in_key = split_key((reference.key or reference.find or "").strip())
        column = column or (in_key and unescaped(in_key))
    if "://" not in key:
        return None
    dataset = ids.key(key)
    return RootIds(ids.column_of(dataset, column_identity(column)) if column else dataset, dataset)


def find_root(view: View, reference: DatasetReference) -> Root:
    dataset, column = _find_dataset(view, reference)
    column = reference.column or column
    if column is None:
        return Root(dataset.id, dataset)
    for spelling in dict.fromkeys([column, unescaped(column)]):
        if found := lookup.find_column(view, dataset, column_identity(spelling)):
            return Root(found, dataset)
    names = lookup.column_names(view, dataset)
    near = near_matches(column, [(name, name) for name in names])
    raise UnknownName(f"column: {dataset.key} has no column {column!r}.", near)


def _find_dataset(view: View, reference: DatasetReference) -> tuple[DatasetNode, str | None]:
    """Return the dataset, and the column too if a column's key was given."""
    if reference.namespace and reference.name:
        return by_name(view, reference.namespace, reference.name), None
    text = (reference.key or reference.find or "").strip()
    key, column = split_key(text)
    if dataset := by_key(view, key):
        return dataset, None if column is None else unescaped(column)
    if reference.find and (dataset := _by_name_alone(view, text)):
        return dataset, None
    field, asked = ("key", "key") if reference.key else ("find", "key or name")
    raise UnknownDataset(
        f"{field}: no dataset has the {asked} {text!r}.", text, is_key="://" in text
    )


def by_name(view: View, namespace: str, name: str) -> DatasetNode:
    if dataset := named(view, namespace, name):
        return dataset
    raise UnknownDataset(f"name: no dataset {name!r} in the namespace {namespace!r}.", name)


def named(view: View, namespace: str, name: str) -> DatasetNode | None:
    unified = dataset_name(namespace, name)
    # Unifying twice can change an odd name again, so a name copied from a reply is tried as it is.
    meant = view.ids.rules.meant_by(unified)
    keys = map(view.ids.rules.key, [DatasetName(namespace, name), unified, meant])
    if exact := lookup.with_keys(view, keys):
        return exact[0]
    spellings = dict.fromkeys([unified, meant])
    found = (_loosely(view, "name", s.name, lambda node: node.full_name, s) for s in spellings)
    return next(filter(None, found), None)


def by_key(view: View, key: str) -> DatasetNode | None:
    if exact := lookup.with_keys(view, [key]):
        return exact[0]
    if found := _loosely(view, "key", key, lambda found: (found.key,), (key,)):
        return found
    meant = view.ids.rules.dataset_of_key(key)
    return named(view, *meant) if meant and view.ids.rules.key(meant) != key else None


def current_key(view: View, key: str) -> str | None:
    """Return None unless the key leads to exactly one dataset."""
    with suppress(BadInput):
        return found.key if (found := by_key(view, key)) else None
    return None


def _loosely(
    view: View,
    field: str,
    text: str,
    compared: Callable[[DatasetNode], tuple[str, ...]],
    wanted: tuple[str, ...],
) -> DatasetNode | None:
    """Take an exact second name, else the single match in another letter case."""

    def folded(parts: tuple[str, ...]) -> list[str]:
        return [part.casefold() for part in parts]

    second = lookup.by_second_name(view, text)
    if exact := [match for match in second if compared(match.known_as) == wanted]:
        return _single(field, text, exact)
    matches = lookup.by_own_name(view, text) + second
    alike = {m.dataset for m in matches if folded(compared(m.known_as)) == folded(wanted)}
    return alike.pop() if len(alike) == 1 else None


def _by_name_alone(view: View, name: str) -> DatasetNode | None:
    for find in (lookup.by_own_name, lookup.by_second_name):
        if loose := find(view, name):
            exact = [
                m for m in loose if dataset_name(m.known_as.namespace, name).name == m.known_as.name
            ]
            return _single("find", name, exact or loose)
    # It may be the name of a partition or the like, and what that means depends on its namespace.
    rules, namespaces = view.ids.rules, catalog.terms(view, "namespace", Page(_MOST_NAMESPACES))
    meant = (rules.meant_by(dataset_name(each.name, name)) for each in namespaces)
    found = lookup.with_keys(view, map(rules.key, meant))
    return _single("find", name, [Match(node, node) for node in found]) if found else None


def _single(field: str, name: str, matches: list[Match]) -> DatasetNode:
    found = list(dict.fromkeys(match.dataset for match in matches))
    if len(found) > 1:
        keys = ", ".join(dataset.key for dataset in found[:20])
        hint = "give a namespace, or a key" if field == "find" else "give the key of one"
        raise BadInput(f"{field}: {len(found)} datasets are named {name!r}; {hint}: {keys}")
    return found[0]


def explain(view: View, given: DatasetName) -> NameMeaning:
    """The rules go by the name alone. Events can then reveal that it is another dataset's."""
    meaning = meaning_of(given, view.ids.rules)
    found = None if meaning.ignored_by else named(view, *given)
    if found and found.full_name != (meaning.namespace, meaning.name):
        steps = [*meaning.steps, NameStep("second name in events", *found.full_name)]
        meaning = replace(meaning, steps=steps, namespace=found.namespace, name=found.name)
    return replace(meaning, key=found.key if found else meaning.key, in_graph=found is not None)
