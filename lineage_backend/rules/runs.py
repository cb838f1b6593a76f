"""A run is the union of its events.

`merge` is commutative, associative and idempotent, and a summary does not grow with the number
of events: so order and duplicates change nothing, and the millionth heartbeat costs what the
first did. A job event or a dataset event is summarised as a run of one event.
"""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct

from lineage_backend.events.model import (
    ColumnEdge,
    ColumnLineage,
    DeclaredLineage,
    Event,
    EventType,
    JobType,
)
from lineage_backend.events.names import DatasetName, JobName, column_identity
from lineage_backend.rules.order import Order, Stamp, Stamped

_TERMINAL = (EventType.COMPLETE, EventType.ABORT, EventType.FAIL)


class Declaration(Struct, frozen=True, array_like=True):
    """An explicit `lineage` facet's word on one output. `columns` is None if it lists none."""

    sources: frozenset[DatasetName]
    columns: frozenset[ColumnEdge] | None


# None marks a deleted facet.
Declarations = dict[DatasetName, Stamped[Declaration | None]]


class Content(Struct, frozen=True, array_like=True):
    """What some events say about datasets."""

    inputs: frozenset[DatasetName] = frozenset()
    outputs: dict[DatasetName, frozenset[ColumnEdge]] = {}
    declared_by_dataset: Declarations = {}
    declared_by_job: Declarations = {}
    job_lineage_deleted: Stamped[None] | None = None


class Ending(NamedTuple):
    time: int
    type: EventType


class RunSummary(Struct, frozen=True, array_like=True):
    run_id: str | None
    job: Stamped[JobName | None]
    latest_time: int
    ending: Ending | None
    job_type: Stamped[JobType] | None
    union: Content
    # Kept for every run, since a later event may reveal that the job sends snapshots.
    snapshot: Stamped[Content] | None


def summarise(event: Event) -> RunSummary:
    stamp = Stamp(event.time, "", event.type, event.id)
    content, job = _content(event, stamp), event.job
    return RunSummary(
        run_id=event.run_id,
        job=Stamped(stamp, job.name if job else None),
        latest_time=event.time,
        ending=Ending(event.time, event.type) if event.type in _TERMINAL else None,
        job_type=Stamped(stamp, job.job_type) if job and job.job_type else None,
        union=content,
        snapshot=Stamped(stamp, content) if event.inputs or event.outputs else None,
    )


def merge(a: RunSummary, b: RunSummary, order: Order) -> RunSummary:
    return RunSummary(
        run_id=a.run_id,
        job=order.earliest(a.job, b.job),
        latest_time=max(a.latest_time, b.latest_time),
        ending=max(filter(None, (a.ending, b.ending)), default=None),
        job_type=order.latest(a.job_type, b.job_type),
        union=_add_up(a.union, b.union, order),
        snapshot=order.latest(a.snapshot, b.snapshot),
    )


def _content(event: Event, stamp: Stamp) -> Content:
    by_dataset: Declarations = {
        output.dataset: Stamped(stamp, _declaration(output.lineage) if output.lineage else None)
        for output in event.outputs
        if output.lineage or output.lineage_deleted
    }
    by_job: Declarations = {
        output: Stamped(stamp, _declaration(lineage))
        for output, lineage in (event.job.lineage.items() if event.job else ())
    }
    return Content(
        inputs=frozenset(mention.dataset for mention in event.inputs),
        outputs=_edges_by_output((o.dataset, _edges(o.column_lineage)) for o in event.outputs),
        declared_by_dataset=by_dataset,
        declared_by_job=by_job,
        job_lineage_deleted=(
            Stamped(stamp, None) if event.job and event.job.lineage_deleted else None
        ),
    )


def _declaration(lineage: DeclaredLineage) -> Declaration:
    return Declaration(lineage.sources, _edges(lineage.fields) if lineage.fields else None)


def _edges(lineage: ColumnLineage | None) -> frozenset[ColumnEdge]:
    return frozenset(
        ColumnEdge(source, column_identity(source_column), column_identity(target), indirect)
        for source, source_column, target, indirect in (lineage.edges if lineage else ())
    )


def _edges_by_output(
    outputs: Iterable[tuple[DatasetName, frozenset[ColumnEdge]]],
) -> dict[DatasetName, frozenset[ColumnEdge]]:
    found: dict[DatasetName, frozenset[ColumnEdge]] = {}
    for output, edges in outputs:
        found[output] = found[output] | edges if output in found else edges
    return found


def _add_up(a: Content, b: Content, order: Order) -> Content:
    return Content(
        inputs=a.inputs | b.inputs,
        outputs=_edges_by_output([*a.outputs.items(), *b.outputs.items()]),
        declared_by_dataset=_latest_each(a.declared_by_dataset, b.declared_by_dataset, order),
        declared_by_job=_latest_each(a.declared_by_job, b.declared_by_job, order),
        job_lineage_deleted=order.latest(a.job_lineage_deleted, b.job_lineage_deleted),
    )


def _latest_each(a: Declarations, b: Declarations, order: Order) -> Declarations:
    return a | {output: order.latest(a.get(output), said) or said for output, said in b.items()}
