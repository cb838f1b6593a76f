"""Finds the dataset or the column that a name or a key means."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from lineage_backend.amundsen.resources import Resource
from lineage_backend.core.errors import BadInput, UnknownDataset, UnknownName
from lineage_backend.core.pages import Page
from lineage_backend.naming.explaining import meaning_of
from lineage_backend.naming.keys import split_key, unescaped
from lineage_backend.naming.names import DatasetName, JobName, column_identity, dataset_name
from lineage_backend.naming.near_matches import near_matches
from lineage_backend.naming.readable_keys import stored_key
from lineage_backend.store.catalog import listings, loaded, lookup, search_index
from lineage_backend.store.catalog.lookup import DatasetNode, Match
from lineage_backend.store.catalog.search_index import SearchQuery
from lineage_backend.store.connection.generations import View
from lineage_backend.store.connection.ids import Ids, resource_id
from lineage_backend.store.history import statements
from lineage_backend_client.replies.names import NameMeaning, NameStep

_MOST_NAMESPACES = 1000
_MOST_LISTED = 20
# A DAG, its tasks, their Spark applications, and those' actions.
_MOST_LEVELS, _CHILDREN = 4, Page(1000)
_Known = TypeVar("_Known", DatasetNode, JobName)


class DatasetReference(NamedTuple):
    """A namespace and a name, a key, or `find`: a key, a name, its end, or a job's name."""

    namespace: str | None = None
    name: str | None = None
    key: str | None = None
    find: str | None = None
    column: str | None = None


class Root(NamedTuple):
    id: str
    dataset: DatasetNode
    unknown_column: str = ""


class Named(NamedTuple):
    """What a reference means. Only a job's name can mean several datasets."""

    datasets: list[DatasetNode]
    column: str | None = None
    job: JobName | None = None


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
    if "://" not in key or (reference.find and reference.namespace):
        return None
    dataset = ids.key(key)
    return RootIds(ids.column_of(dataset, column_identity(column)) if column else dataset, dataset)


def find_root(view: View, reference: DatasetReference, *, in_the_past: bool = False) -> Root:
    """A column that only earlier SQL has named has no node, and is looked for by the walk."""
    datasets, column, job = find_datasets(view, reference)
    if job and datasets[1:]:
        raise BadInput(
            f"find: the {'job' if job.namespace else 'dashboard'} {job.name!r} has several "
            f"datasets; name one: {_listed(datasets)}"
        )
    if column is None:
        return Root(datasets[0].id, datasets[0])
    for spelling in dict.fromkeys([column, unescaped(column)]):
        if found := lookup.find_column(view, datasets[0], column_identity(spelling)):
            return Root(found, datasets[0])
    if in_the_past:
        return Root(
            view.ids.column_of(datasets[0].id, column_identity(column)), datasets[0], column
        )
    raise unknown_column(view, datasets[0], column)


def unknown_column(view: View, dataset: DatasetNode, column: str) -> UnknownName:
    near = near_matches(column, [(name, name) for name in lookup.column_names(view, dataset)])
    return UnknownName(f"column: {dataset.name} has no column {column!r}.", near)


def find_datasets(view: View, reference: DatasetReference) -> Named:
    namespace, name, column = reference.namespace, reference.name, reference.column
    if namespace and name:
        return Named([by_name(view, namespace, name)], column)
    text = (reference.key or reference.find or "").strip()
    key, in_key = split_key(text)
    if not namespace and (dataset := by_key(view, key)):
        return Named([dataset], column or (in_key and unescaped(in_key)))
    if reference.find:
        exact = named(view, namespace, text) if namespace else _by_name_alone(view, text)
        if found := Named([exact]) if exact else _by_job_or_ending(view, text, namespace):
            return found._replace(column=column)
        if shown := _by_title(view, text):
            return Named(shown, column, JobName("", text))
    field, asked = (
        ("key", "dataset has the key") if reference.key else ("find", "dataset or job is named")
    )
    where = f" in the namespace {namespace!r}" if namespace else ""
    raise UnknownDataset(f"{field}: no {asked} {text!r}{where}.", text, is_key="://" in text)


def _by_title(view: View, title: str) -> list[DatasetNode]:
    """A dashboard that is no dataset stands for the tables that it reads."""
    pattern = f"(name|key)={re.escape(title.lower())}"
    asked = SearchQuery("", "Dashboard", Page(_MOST_LISTED), filters=[pattern])
    keys = [
        each.key for each in search_index.matching_documents(view, "part_of_title", asked).items
    ]
    if keys[1:]:
        raise BadInput(
            f"find: {len(keys)} dashboards are named {title!r}; give the key of one: "
            f"{', '.join(keys)}"
        )
    ids = [resource_id(Resource("Dashboard", key)) for key in keys]
    links = loaded.links(view.runner, ids, ["DASHBOARD_WITH_TABLE"])
    tables = [key for _, key, _ in listings.exposed(view, keys)]
    tables += (link.to.key for each in ids for link in links[each])
    return lookup.with_keys(view, keys) or lookup.with_keys(view, sorted(tables))


def _by_job_or_ending(view: View, text: str, namespace: str | None) -> Named | None:
    """A job's whole name goes before the end of a dataset's, and that before the end of a job's."""
    found = lookup.by_last_part(view, [text])
    jobs, datasets, dropped = (
        _ending_so(view, text, namespace, found.jobs),
        _ending_so(view, text, namespace, found.datasets),
        _ending_so(view, text, namespace, found.dropped),
    )
    if (datasets or dropped) and not any(job.name.lower() == text.lower() for job in jobs):
        return Named([_single("find", text, [Match(each, each) for each in datasets or dropped])])
    job = _one_job(text, jobs) if jobs else None
    return Named(_datasets_of(view, job), job=job) if job else None


def job_called(view: View, text: str, namespace: str | None) -> JobName:
    """Take a job's name, or a unique end of it."""
    known = lookup.by_last_part(view, [text]).jobs
    if jobs := _ending_so(view, text, namespace, known):
        return _one_job(text, jobs)
    where = f" in the namespace {namespace!r}" if namespace else ""
    raise UnknownName(f"find: no job is named {text!r}{where}.")


def _ending_so(view: View, text: str, namespace: str | None, listed: list[_Known]) -> list[_Known]:
    spellings = {namespace, view.ids.rules.namespace(namespace)} if namespace else None
    own = (each for each in listed if spellings is None or each.namespace in spellings)
    ends = f".{text.lower()}", f"/{text.lower()}"
    return [each for each in own if f".{each.name.lower()}".endswith(ends)]


def _one_job(text: str, jobs: list[JobName]) -> JobName:
    exact = [job for job in jobs if job.name == text]
    jobs = exact or [job for job in jobs if job.name.lower() == text.lower()] or jobs
    if jobs[1:]:
        raise BadInput(f"find: {len(jobs)} jobs are named {text!r}; name one: {_listed(jobs)}")
    return jobs[0]


def _datasets_of(view: View, job: JobName) -> list[DatasetNode]:
    """Return what it writes, else what the runs under its last one write, else what they read."""

    [runs], read = statements.runs_of(view, [job], Page(1)), list[DatasetNode]()
    jobs = {job}
    for _ in range(_MOST_LEVELS):
        inputs, outputs = lookup.datasets_of_jobs(view, jobs)
        if outputs:
            return sorted(outputs, key=lambda each: each.key)
        children = statements.children_of(view, (run.stamp.run_id for run in runs), _CHILDREN)
        runs = [child for listed in children.values() for child in listed]
        read, jobs = read or inputs, {run.job for run in runs if run.job}
    if not read:
        raise UnknownName(f"find: the job {job.name!r} has named no dataset.")
    return sorted(read, key=lambda each: each.key)


def _listed(named: Sequence[DatasetNode | JobName]) -> str:
    return ", ".join(f"{each.name} ({each.namespace})" for each in named[:_MOST_LISTED])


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
    if exact := lookup.with_keys(view, [key, stored_key(key)]):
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
    rules, namespaces = view.ids.rules, listings.terms(view, "namespace", Page(_MOST_NAMESPACES))
    meant = (rules.meant_by(dataset_name(each.name, name)) for each in namespaces)
    found = lookup.with_keys(view, map(rules.key, meant))
    return _single("find", name, [Match(node, node) for node in found]) if found else None


def _single(field: str, name: str, matches: list[Match]) -> DatasetNode:
    found = list(dict.fromkeys(match.dataset for match in matches))
    if len(found) > 1:
        if field != "find":
            keys = ", ".join(dataset.key for dataset in found[:_MOST_LISTED])
            raise BadInput(
                f"{field}: {len(found)} datasets are named {name!r}; give the key of one: {keys}"
            )
        hint = "give a namespace, or more of the name"
        raise BadInput(f"find: {len(found)} datasets are named {name!r}; {hint}: {_listed(found)}")
    return found[0]


def explain(view: View, given: DatasetName) -> NameMeaning:
    """The rules go by the name alone. Events can then reveal that it is another dataset's."""
    meaning = meaning_of(given, view.ids.rules)
    found = None if meaning.ignored_by else named(view, *given)
    if found and found.full_name != (meaning.namespace, meaning.name):
        steps = [*meaning.steps, NameStep("second name in events", *found.full_name)]
        meaning = replace(meaning, steps=steps, namespace=found.namespace, name=found.name)
    return replace(meaning, key=found.key if found else meaning.key, in_graph=found is not None)
