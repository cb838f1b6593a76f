"""From what a user typed to one dataset or column."""

from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from lineage_backend.errors import BadInput, UnknownName
from lineage_backend.events.keys import split_key, table_key, unescaped
from lineage_backend.events.names import DatasetName, column_identity, dataset_name
from lineage_backend.store import catalog
from lineage_backend.store.catalog import Dataset
from lineage_backend.store.database import Runner

_NEAR_MATCHES = 5
_CANDIDATES = 50
_LEAST_LIKENESS = 0.6
# Comparing costs the square of the length, and names differ most at their ends.
_COMPARED_TAIL = 100


class Reference(NamedTuple):
    """A namespace and a name, or a key, or `find`: a key or a name that one namespace has."""

    namespace: str | None = None
    name: str | None = None
    key: str | None = None
    find: str | None = None
    column: str | None = None


class Root(NamedTuple):
    id: str
    dataset: Dataset
    is_column: bool


def find_root(runner: Runner, reference: Reference) -> Root:
    dataset, column = _find_dataset(runner, reference)
    column = reference.column or column
    if column is None:
        return Root(dataset.id, dataset, is_column=False)
    for spelling in dict.fromkeys([column, unescaped(column)]):
        if found := catalog.find_column(runner, dataset, column_identity(spelling)):
            return Root(found, dataset, is_column=True)
    names = catalog.column_names(runner, dataset)
    near = _nearest(column, [(name, name) for name in names])
    raise UnknownName(f"column: {dataset.key} has no column {column!r}.", near)


def _find_dataset(runner: Runner, reference: Reference) -> tuple[Dataset, str | None]:
    """Return the dataset, and the column too if a column's key was given."""
    if reference.namespace and reference.name:
        return _by_name(runner, reference.namespace, reference.name), None
    text = (reference.key or reference.find or "").strip()
    key, column = split_key(text)
    if dataset := catalog.first_with_key(runner, [key]) or _only(_with_loose_key(runner, key)):
        return dataset, None if column is None else unescaped(column)
    if reference.find and (dataset := _by_name_alone(runner, text)):
        return dataset, None
    field, asked = ("key", "key") if reference.key else ("find", "key or name")
    near = _near_matches(runner, text, lambda found: found.key if "://" in text else found.name)
    raise UnknownName(f"{field}: no dataset has the {asked} {text!r}.", near)


def _by_name(runner: Runner, namespace: str, name: str) -> Dataset:
    unified = dataset_name(namespace, name)
    # Unifying twice can change an odd name again, so a name copied from a reply is tried as it is.
    keys = [table_key(DatasetName(namespace, name)), table_key(unified)]
    if dataset := catalog.first_with_key(runner, keys) or _only(_in_any_case(runner, unified)):
        return dataset
    near = _near_matches(runner, name, lambda found: found.name)
    raise UnknownName(f"name: no dataset {name!r} in the namespace {namespace!r}.", near)


def _by_name_alone(runner: Runner, name: str) -> Dataset | None:
    loose = catalog.loosely_named(runner, name)
    found = [d for d in loose if dataset_name(d.namespace, name).name == d.name] or loose
    if len(found) > 1:
        keys = ", ".join(dataset.key for dataset in found[:20])
        raise BadInput(
            f"find: {len(found)} datasets are named {name!r}; give a namespace, or a key: {keys}"
        )
    return _only(found)


def _with_loose_key(runner: Runner, key: str) -> list[Dataset]:
    return [d for d in catalog.loosely_named(runner, key) if d.key.casefold() == key.casefold()]


def _in_any_case(runner: Runner, wanted: DatasetName) -> list[Dataset]:
    folded = wanted.namespace.casefold(), wanted.name.casefold()
    loose = catalog.loosely_named(runner, wanted.name)
    return [d for d in loose if (d.namespace.casefold(), d.name.casefold()) == folded]


def _only(datasets: list[Dataset]) -> Dataset | None:
    return datasets[0] if len(datasets) == 1 else None


def _near_matches(runner: Runner, text: str, compared: Callable[[Dataset], str]) -> list[str]:
    tail = text.strip().lower()[-24:]
    fragments = [tail[start : start + 3] for start in range(max(1, len(tail) - 2))]
    candidates = catalog.with_fragments(runner, fragments, _CANDIDATES)
    return _nearest(text, [(compared(dataset), dataset.key) for dataset in candidates])


def _nearest(text: str, candidates: Sequence[tuple[str, str]]) -> list[str]:
    """Rank (name, label) by the name's likeness to the text, and return labels."""
    wanted = text.strip().lower()[-_COMPARED_TAIL:]

    def likeness(name: str) -> float:
        whole = name.lower()[-_COMPARED_TAIL:]
        # People often leave out the database and the schema.
        forms = (whole, whole.replace("/", ".").rpartition(".")[2])
        ratio = max(SequenceMatcher(None, wanted, form).ratio() for form in forms)
        return max(ratio, _LEAST_LIKENESS) if wanted in whole else ratio

    ranked = sorted((-likeness(name), label) for name, label in candidates)
    return [label for score, label in ranked if -score >= _LEAST_LIKENESS][:_NEAR_MATCHES]
