"""Rows for a statement, its events, its links and the versions that it makes."""

from collections.abc import Sequence

from lineage_backend.events.model import DROP, Event
from lineage_backend.events.names import DatasetName
from lineage_backend.rules.statements import RUNNING, Revision, Statement
from lineage_backend.store import packing
from lineage_backend.store.changes.pending import Changes
from lineage_backend.store.event_log import namespace_tag
from lineage_backend.store.ids import Ids, version_uuid

_LINKS = ("READ", "WROTE", "IMPLIES", "FOLLOWS")


def set_statement(
    changes: Changes, revision: Revision, events: Sequence[Event], *, with_bodies: bool
) -> None:
    old, new = revision
    job = changes.ids.job(new.job) if new.job else None
    before, after = _links(old), _links(new)
    added = {kind: changes.dataset_ids(after[kind] - before[kind]) for kind in _LINKS}
    joins_job = old is None or old.job != new.job
    row = {
        "id": changes.ids.statement(new.stamp),
        "properties": _properties(changes.ids, new),
        "events": [_event(event, with_bodies) for event in events],
        "job": job if joins_job else None,
        "versions": [_version(changes.ids, new, dataset) for dataset in new.versions],
        **added,
    }
    changes.add("merge_statements", row)
    reads, writes = added["READ"], added["WROTE"]
    if old and joins_job:
        reads, writes = changes.dataset_ids(new.reads), changes.dataset_ids(new.writes)
    if job and (reads or writes):
        changes.add("merge_uses", {"job": job, "reads": reads, "writes": writes})
    if old:
        _take_back(changes, old, new)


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


def _event(event: Event, with_body: bool) -> list[object]:
    namespace = namespace_tag(event.job.name.namespace) if event.job else None
    return [event.id, packing.pack_text(event.text) if with_body else None, namespace]


def _version(ids: Ids, statement: Statement, dataset: DatasetName) -> list[object]:
    stamp, state = statement.stamp, statement.versions[dataset]
    properties = {
        "dataset": ids.dataset(dataset),
        "statement": ids.statement(stamp),
        "time": stamp.time,
        "run_id": stamp.run_id,
        "rank": int(stamp.rank),
        "event_id": stamp.event_id,
        "state": state,
        "drop_of": ids.dataset(dataset) if state == DROP else None,
        "streaming_since": statement.run.summary.details.first_time
        if statement.streaming
        else None,
    }
    return [ids.version(version_uuid(dataset, stamp)), properties]


def _links(statement: Statement | None) -> dict[str, frozenset[DatasetName]]:
    if statement is None:
        return dict.fromkeys(_LINKS, frozenset())
    implied, unclaimed = frozenset(statement.implied), statement.run.summary.unclaimed
    return dict(zip(_LINKS, (statement.reads, statement.writes, implied, unclaimed), strict=True))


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
