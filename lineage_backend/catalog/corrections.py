"""What people correct: edges that they add or hide, and what they say of a dataset.

An added edge is also a job event, so that the graph takes it as it takes any other.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

import msgspec
from msgspec import UNSET
from msgspec.structs import replace

from lineage_backend.amundsen.resources import Edit, EditField, Resource
from lineage_backend.core.errors import BadInput, UnknownName
from lineage_backend.core.times import format_time, now
from lineage_backend.naming.names import MANUAL, DatasetName, dataset_name
from lineage_backend.openlineage.events import Event
from lineage_backend.openlineage.facets import DROP
from lineage_backend.openlineage.own_events import (
    dataset_change,
    job_deletion,
    manual_edge,
    manual_job,
)
from lineage_backend.openlineage.parse import parse_value
from lineage_backend.store.catalog import edits, lookup
from lineage_backend.store.connection.database import Runner
from lineage_backend.store.connection.generations import View, lock_store
from lineage_backend.store.events import event_log
from lineage_backend.store.graph import corrections
from lineage_backend.store.graph.corrections import StoredEdge, ids_of
from lineage_backend.store.graph.summaries import read_summaries
from lineage_backend.store.history.past import Past
from lineage_backend_client.replies.common import FullName, NodeReference
from lineage_backend_client.replies.corrections import (
    CorrectedEdge,
    Corrections,
    DatasetCorrection,
    EdgeCorrection,
)
from .annotations import DEFAULT_TAG
from .dataset import Dataset
from .datasets import dataset_with_key, datasets_with_keys
from .editing import EditTarget
from .lookup import DatasetReference, by_name, find_root, named

_MOST_CORRECTIONS = 5000
Fields = Mapping[EditField, Mapping[str, str] | None]


class Plan(NamedTuple):
    """`given` is the request, with full names."""

    given: Corrections
    events: list[Event]
    removed: list[StoredEdge]
    written: list[StoredEdge]
    datasets: list[tuple[EditTarget, Fields]]


def corrected_edges(view: View) -> list[CorrectedEdge]:
    def reference(name: DatasetName) -> NodeReference:
        meant = name if name in as_they_are else view.ids.rules.meant_by(name)
        return NodeReference(view.ids.rules.key(meant), *meant, None)

    listed = corrections.with_authors(view.runner)
    as_they_are = _only_loaded(view, (end for edge, _ in listed for end in edge.ends))
    return [
        CorrectedEdge(
            reference(source), reference(target), action, note, format_time(made.time), made.by
        )
        for (action, (source, target), note), made in listed
    ]


def _only_loaded(view: View, names: Iterable[DatasetName]) -> set[DatasetName]:
    """Return those that databuilder has loaded, and that an event would name otherwise."""
    rules = view.ids.rules
    keys = (
        key for n in names if (key := rules.key(n)) != rules.key(rules.meant_by(dataset_name(*n)))
    )
    return {node.full_name for node, summary in lookup.with_summaries(view, keys) if not summary}


def plan(view: View, given: Corrections) -> Plan:
    """Every name is looked up here, so that a request with a wrong one changes nothing."""
    if len(given.edges) + len(given.datasets) > _MOST_CORRECTIONS:
        raise BadInput(f"body: more than {_MOST_CORRECTIONS:,} corrections; split the file")
    edges = [_with_full_names(view, edge) for edge in given.edges]
    new = {end for edge in edges if edge.action == "add" for end in (edge.source, edge.target)}
    for name in sorted(_only_loaded(view, map(_name, new))):
        raise BadInput(
            f"edges: an added edge is stored as an event, and no event can name {name.name!r}, "
            "which only databuilder has loaded. Add a key rule for it, or load the edge with "
            "databuilder"
        )
    datasets = [_checked(view, each, new) for each in given.datasets]
    earlier = _last_of_file(view, given.file)
    stored = corrections.listed(view.runner)
    undone = (replace(edge, action="undo") for edge in earlier.edges)
    wanted = {ids_of(view.ids, _ends(edge)): edge for edge in (*undone, *edges)}
    standing = [
        StoredEdge(e.action, _ends(e), e.note) for e in wanted.values() if e.action != "undo"
    ]
    removed = [e for e in stored if ids_of(view.ids, e.ends) in wanted and e not in standing]
    return Plan(
        given=Corrections(edges, datasets, given.file),
        events=list(_events(view, removed, standing, [e for e in stored if e not in removed])),
        removed=removed,
        written=[edge for edge in standing if edge not in stored],
        datasets=list(_dataset_edits(view, earlier.datasets, datasets)),
    )


def write_edges(removed: list[StoredEdge], written: list[StoredEdge], transaction: Runner) -> None:
    lock_store(transaction)
    for edge in removed:
        corrections.remove(transaction, edge)
    for edge in written:
        corrections.write(transaction, edge)


def remember_file(given: Corrections, transaction: Runner) -> None:
    lock_store(transaction)
    text = msgspec.json.encode(given).decode()
    edits.write(transaction, [_file(given.file or "")], Edit("file", value=text))


def _file(name: str) -> Resource:
    return Resource("CorrectionsFile", name)


def _last_of_file(view: View, name: str | None) -> Corrections:
    stored = edits.of(view.runner, {name: [_file(name)]})[name] if name else []
    return (
        msgspec.json.decode(stored[-1].value or "", type=Corrections) if stored else Corrections()
    )


def _full_name(view: View, given: str | FullName, *, may_be_new: bool) -> FullName:
    if isinstance(given, str):
        found = find_root(view, DatasetReference(find=given)).dataset
    elif may_be_new and not named(view, given.namespace, given.name):
        return FullName(*view.ids.rules.meant_by(dataset_name(given.namespace, given.name)))
    else:
        found = by_name(view, given.namespace, given.name)
    return FullName(*found.full_name)


def _with_full_names(view: View, edge: EdgeCorrection) -> EdgeCorrection:
    source, target = (
        _full_name(view, end, may_be_new=edge.action != "hide")
        for end in (edge.source, edge.target)
    )
    if edge.action == "add" and source == target:
        raise BadInput(f"edges: {source.name!r} is both the source and the target")
    return replace(edge, source=source, target=target)


def _checked(view: View, given: DatasetCorrection, new: set[str | FullName]) -> DatasetCorrection:
    name = _full_name(view, given.name, may_be_new=True)
    if name not in new or given.column is not None:
        table = dataset_with_key(view, by_name(view, name.namespace, name.name).key)
        given = (
            given
            if given.column is None
            else replace(given, column=table.column(given.column).name)
        )
    if given.column is not None and given.owners:
        raise BadInput(f"owners: the column {given.column!r} can have none; its table can")
    if not all(each.strip() for each in (*(given.owners or ()), *(given.tags or ()))):
        raise BadInput(f"datasets: {name.name!r} has an empty owner or tag")
    return replace(given, name=name)


def _name(given: str | FullName) -> DatasetName:
    assert isinstance(given, FullName), "it has been looked up"
    return DatasetName(given.namespace, given.name)


def _ends(edge: EdgeCorrection) -> tuple[DatasetName, DatasetName]:
    return _name(edge.source), _name(edge.target)


def _events(
    view: View, removed: list[StoredEdge], standing: list[StoredEdge], kept: list[StoredEdge]
) -> Iterator[Event]:
    """They are dated just after the latest event, since lateness is measured against that."""
    added = {manual_job(*edge.ends): edge.ends for edge in standing if edge.action == "add"}
    gone = {manual_job(*edge.ends) for edge in removed if edge.action == "add"} - added.keys()
    known = read_summaries(view, jobs=[*added, *gone]).jobs
    latest = event_log.latest_time(view.runner, before=now()) or now()
    time = max([latest, *(job.latest_time for job in known.values())]) + 1
    yield from (parse_value(job_deletion(job, time)) for job in sorted(gone))
    for job, ends in added.items():
        if job not in known or known[job].deleted:
            yield parse_value(manual_edge(*ends, time))
    ends_of = [
        {end for e in each if e.action == "add" for end in e.ends}
        for each in (removed, standing, kept)
    ]
    for table in _made_by_hand(view, ends_of[0] - ends_of[1] - ends_of[2] | ends_of[1]):
        after = max(time, table.lifecycle.current.time + 1 if table.lifecycle.current else time)
        if table.lifecycle.deleted == (is_wanted := table.name in ends_of[1]):
            yield parse_value(dataset_change(table.name, after, "CREATE" if is_wanted else DROP))


def _made_by_hand(view: View, names: set[DatasetName]) -> Iterator[Dataset]:
    """Yield the datasets that only added edges have brought. They go with the last of those."""
    users = Past(view).users(names)
    for table in datasets_with_keys(view, map(view.ids.rules.key, names & users.keys())):
        jobs = {*users[table.name].readers, *users[table.name].writers}
        is_described = (
            table.node or table.columns or table.facets.raw.keys() - {"lifecycleStateChange"}
        )
        is_written = table.last_change and table.last_change.job
        if not (is_described or is_written) and all(job.namespace == MANUAL for job in jobs):
            yield table


def _dataset_edits(
    view: View, earlier: list[DatasetCorrection], given: list[DatasetCorrection]
) -> Iterator[tuple[EditTarget, Fields]]:
    def target_of(each: DatasetCorrection) -> EditTarget:
        return EditTarget("Table", view.ids.rules.key(_name(each.name)), each.column)

    wanted: dict[EditTarget, dict[EditField, Mapping[str, str] | None]] = {}
    for each in earlier:
        with suppress(UnknownName):
            wanted[target_of(_checked(view, each, set()))] = dict.fromkeys(_fields(each))
    for each in given:
        wanted.setdefault(target_of(each), {}).update(_fields(each))
    yield from wanted.items()


def _fields(given: DatasetCorrection) -> Fields:
    """In Amundsen, a column has badges in place of tags."""
    found: dict[EditField, Mapping[str, str] | None] = {}
    if given.description is not UNSET:
        found["description"] = None if given.description is None else {"": given.description}
    tag: tuple[EditField, str] = (
        ("tag", DEFAULT_TAG) if given.column is None else ("badge", "column")
    )
    owner: tuple[EditField, str] = "owner", ""
    for names, (field, value) in ((given.owners, owner), (given.tags, tag)):
        if names is not UNSET:
            found[field] = None if names is None else dict.fromkeys(map(str.strip, names), value)
    return found
