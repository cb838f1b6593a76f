"""Rows for a statement, its events, its links and the versions that it makes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec import msgpack

from lineage_backend.model.edges import PairSummary
from lineage_backend.model.statements import RUNNING, Pair, Revision, Statement
from lineage_backend.naming.names import DatasetName, JobName
from lineage_backend.openlineage.events import Event
from lineage_backend.openlineage.facets import DROP
from .. import packing
from ..event_log import namespace_tag
from ..ids import Ids, digest, version_uuid
from .pending import Changes

_LINKS = ("READ", "WROTE", "CITES", "DESCRIBES", "IMPLIES", "FOLLOWS")


class LoggedEvent(NamedTuple):
    """`body` is None if the event is stored already."""

    id: str
    body: bytes | None
    namespace: str | None


def logged(event: Event, *, with_body: bool) -> LoggedEvent:
    namespace = namespace_tag(event.job.name.namespace) if event.job else None
    return LoggedEvent(event.id, packing.pack_text(event.text) if with_body else None, namespace)


def set_statement(changes: Changes, revision: Revision, events: Sequence[LoggedEvent]) -> None:
    """What the statement did not have before is created, which costs half of what a merge does."""
    ids, (old, new) = changes.ids, revision
    node, before, after = ids.statement(new.stamp), _links(old), _links(new)
    news: dict[str, list[Any]] = {
        kind: changes.dataset_ids(after[kind] - before[kind]) for kind in _LINKS if after[kind]
    }
    for event in events:
        news.setdefault("events" if event.body else "stored", []).append(list(event))
    if new.job and (old is None or old.job != new.job):
        news["OF"] = [ids.job(new.job)]
    for dataset in new.versions:
        version = _version(ids, new, dataset)
        if old is None or dataset not in old.versions:
            news.setdefault("MADE", []).append(version)
        elif version != _version(ids, old, dataset):
            changes.add("revise_versions", version)
    for pair in new.lineage:
        link = _states_link(ids, new, pair)
        if old is None or pair not in old.lineage:
            news.setdefault("STATES", []).append(link)
        else:
            changes.add("revise_history", [node, link])
    changes.add("merge_statements", {"id": node, "properties": _properties(ids, new), **news})
    if old:
        _take_back(changes, old, new)


def set_uses(
    changes: Changes, job: JobName, revisions: Sequence[Revision], known: Sequence[PairSummary]
) -> None:
    """`known` are pairs of the job as they were stored: what they name is listed already."""
    reads: set[DatasetName] = set()
    writes: set[DatasetName] = set()
    for old, new in revisions:
        if new.job == job:
            listed = old if old and old.job == job else None
            reads |= new.reads - listed.reads if listed else new.reads
            writes |= new.writes - listed.writes if listed else new.writes
    for pair in known:
        if pair.sources.layers:
            writes.discard(pair.pair.output)
            reads.difference_update(*(layer.value for layer in pair.sources.layers))
    if reads or writes:
        row = [changes.ids.job(job), changes.dataset_ids(reads), changes.dataset_ids(writes)]
        changes.add("merge_uses", row)


def _properties(ids: Ids, statement: Statement) -> dict[str, object]:
    """The last three put the statement in an index, or as null keep it out."""
    summary = statement.run.summary
    job = ids.job(statement.job) if statement.job else None
    names_datasets = statement.reads or statement.writes
    return {
        "run_id": summary.run_id,
        "job": job,
        "time": statement.stamp.time,
        "state": statement.state,
        "summary": packing.RUN.pack(statement.run),
        "parent": ids.run(summary.details.parent[1]) if summary.details.parent else None,
        "running_in": ids.prefix if statement.state == RUNNING else None,
        "settled_job": job if statement.settled and names_datasets else None,
    }


def _version(ids: Ids, statement: Statement, dataset: DatasetName) -> dict[str, object]:
    stamp, state = statement.stamp, statement.versions[dataset]
    first_time = statement.run.summary.details.first_time
    return {
        "id": ids.version(version_uuid(dataset, stamp)),
        "dataset": ids.dataset(dataset),
        "time": stamp.time,
        "run_id": stamp.run_id,
        "rank": int(stamp.rank),
        "event_id": stamp.event_id,
        "state": state,
        "drop_of": ids.dataset(dataset) if state == DROP else None,
        "streaming_since": first_time if statement.streaming else None,
    }


def _states_link(ids: Ids, statement: Statement, pair: Pair) -> dict[str, object]:
    sources, columns = statement.lineage[pair]
    return {
        "pair": ids.pair(pair),
        "time": statement.stamp.time,
        "settled": statement.settled,
        "has_columns": bool(columns),
        "digest": digest(msgpack.encode([sorted(sources), sorted(columns)])),
    }


def _links(statement: Statement | None) -> dict[str, frozenset[DatasetName]]:
    """A dataset event has no job to be found by, so its links have types of their own."""
    links = dict.fromkeys(_LINKS, frozenset[DatasetName]())
    if statement:
        reads, writes = ("READ", "WROTE") if statement.job else ("CITES", "DESCRIBES")
        links |= {reads: statement.reads, writes: statement.writes}
        links |= {
            "IMPLIES": frozenset(statement.implied),
            "FOLLOWS": statement.run.summary.unclaimed,
        }
    return links


def _take_back(changes: Changes, old: Statement, new: Statement) -> None:
    ids = changes.ids
    left_job = old.job if old.job != new.job else None
    before, after = _links(old), _links(new)
    unlinked = {kind: changes.dataset_ids(before[kind] - after[kind]) for kind in _LINKS}
    unlinked["OF"] = [ids.job(left_job)] if left_job else []
    unlinked["STATES"] = [ids.pair(pair) for pair in old.lineage.keys() - new.lineage.keys()]
    for kind, targets in unlinked.items():
        if targets:
            row = {"id": ids.statement(old.stamp), "type": kind, "targets": targets}
            changes.add("unlink_statements", row)
    for dataset in old.versions.keys() - new.versions.keys():
        changes.add("remove_nodes", ["Version", ids.version(version_uuid(dataset, old.stamp))])
    if old.job:
        unused = unlinked["READ"] + unlinked["WROTE"]
        for used in changes.dataset_ids(old.reads | old.writes) if left_job else unused:
            changes.add_once("remove_uses", (ids.job(old.job), used))
