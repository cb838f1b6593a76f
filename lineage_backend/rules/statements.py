"""A statement is what one run, one job event or one dataset event says."""

from typing import NamedTuple

from msgspec import Struct

from lineage_backend.events.model import ColumnEdge, EventType, JobType
from lineage_backend.events.names import DatasetName, JobName
from lineage_backend.rules.order import Order, Stamp
from lineage_backend.rules.runs import Content, Declaration, RunSummary


class Pair(NamedTuple):
    """A job and one of its outputs. Dataset events speak as no job."""

    job: JobName | None
    output: DatasetName


class Lineage(NamedTuple):
    """The edges into one output. No sources means "none", not "unknown"."""

    sources: frozenset[DatasetName]
    columns: frozenset[ColumnEdge]


class Statement(Struct, frozen=True):
    stamp: Stamp
    job: JobName | None
    state: str | None
    settled: bool
    reads: frozenset[DatasetName]
    writes: frozenset[DatasetName]
    # An output whose sources are unknown is in `writes` and not here.
    lineage: dict[Pair, Lineage]


def statement_of(run: RunSummary, order: Order) -> Statement:
    job_type = run.job_type.value if run.job_type else JobType()
    content = run.union
    if job_type.snapshots:
        content = run.snapshot.value if run.snapshot else Content()
    declared = _declarations(content, order)
    writes = frozenset(content.outputs) | frozenset(declared)

    lineage = {}
    for output in writes:
        said = _lineage(content, output, declared.get(output))
        if said.sources or output in declared:
            lineage[Pair(run.job.value, output)] = said

    if run.run_id is None:
        stamp, state = run.job.stamp, None
    elif run.ending:
        stamp, state = Stamp(run.ending.time, run.run_id), run.ending.type.name
    else:
        stamp, state = Stamp(run.latest_time, run.run_id), EventType.RUNNING.name
    return Statement(
        stamp=stamp,
        job=run.job.value,
        state=state,
        settled=state in (None, EventType.COMPLETE.name) or job_type.streaming,
        reads=content.inputs.union(*(said.sources for said in lineage.values())),
        writes=writes,
        lineage=lineage,
    )


def _lineage(content: Content, output: DatasetName, declared: Declaration | None) -> Lineage:
    columns = content.outputs.get(output, frozenset())
    if declared is None:
        return Lineage(content.inputs | {edge.source for edge in columns}, columns)
    if declared.columns is None:
        return Lineage(declared.sources, columns)
    return Lineage(declared.sources | {edge.source for edge in declared.columns}, declared.columns)


def _declarations(content: Content, order: Order) -> dict[DatasetName, Declaration]:
    """Return the latest explicit lineage of each output; in one event the job's facet wins."""
    deleted = content.job_lineage_deleted
    latest = {output: said for output, said in content.declared_by_dataset.items() if said.value}
    for output, said in content.declared_by_job.items():
        if deleted is None or order.before(deleted.stamp, said.stamp):
            latest[output] = order.latest(said, latest.get(output)) or said
    return {output: said.value for output, said in latest.items() if said.value}
