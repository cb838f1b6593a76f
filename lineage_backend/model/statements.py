"""A statement is what one run, one job event or one dataset event says."""

from typing import NamedTuple

from msgspec import Struct

from lineage_backend.naming.names import DatasetName, JobName, by_identity, column_identity
from lineage_backend.openlineage.events import EventType
from lineage_backend.openlineage.facets import DROP, ColumnEdge, JobType
from .columns import columns_of
from .content import Content, Declaration, resolved
from .dataset_metadata import DatasetMetadata, MetadataByDataset, merged_metadata
from .order import Order, Stamp, merged_by_key
from .runs import ResolvedRun, RunSummary

RUNNING = EventType.RUNNING.name


class Pair(NamedTuple):
    """A job and one of its outputs. Dataset events speak as no job."""

    job: JobName | None
    output: DatasetName


class Lineage(NamedTuple):
    """The edges into one output. No sources means "none", not "unknown"."""

    sources: frozenset[DatasetName]
    columns: frozenset[ColumnEdge]


class Statement(Struct, frozen=True):
    run: ResolvedRun
    stamp: Stamp
    job: JobName | None
    state: str | None
    settled: bool
    streaming: bool
    reads: frozenset[DatasetName]
    writes: frozenset[DatasetName]
    # An output whose sources are unknown is in `writes` and not here.
    lineage: dict[Pair, Lineage]
    # The lifecycle state of each version that the statement makes.
    versions: dict[DatasetName, str | None]
    # What it says of a dataset only for now: through a location, or by a rename.
    implied: MetadataByDataset


class Revision(NamedTuple):
    """A statement before and after some new events or claims."""

    old: Statement | None
    new: Statement


class _Rename(NamedTuple):
    previous: DatasetName
    columns: tuple[str, ...]


def statement_of(run: ResolvedRun, order: Order) -> Statement:
    summary = run.summary
    job_type = summary.job_type.value if summary.job_type else JobType()
    content = summary.union
    if job_type.snapshots:
        content = summary.snapshot.value if summary.snapshot else Content()
    content = resolved(content, run.aliases, order)
    declared, renames = _declarations(content, order), _renames(content)
    writes = frozenset(content.outputs) | frozenset(declared)

    lineage = {}
    for output in writes:
        edges = _lineage(content, output, declared.get(output))
        if output in renames:
            edges = _with_rename(edges, renames[output])
        if edges.sources or output in declared:
            lineage[Pair(summary.job.value, output)] = edges

    stamp, state = _stamp_and_state(summary)
    settled = state in (None, EventType.COMPLETE.name) or job_type.streaming
    implied = [(run.meant_by(name), metadata) for name, metadata in summary.locations.items()]
    times = summary.details.first_time, summary.latest_time
    implied += [
        (r.previous, DatasetMetadata(*times, columns_of(by_identity(r.columns))))
        for r in renames.values()
    ]
    return Statement(
        run=run,
        stamp=stamp,
        job=summary.job.value,
        state=state,
        settled=settled,
        streaming=job_type.streaming,
        reads=content.inputs.union(*(edges.sources for edges in lineage.values())),
        writes=writes,
        lineage=lineage,
        versions=_versions(content, renames, is_run=state is not None) if settled else {},
        implied=merged_by_key(implied, merged_metadata),
    )


def _stamp_and_state(run: RunSummary) -> tuple[Stamp, str | None]:
    if run.run_id is None:
        return run.job.stamp, None
    if run.ending:
        return Stamp(run.ending.time, run.run_id), run.ending.type.name
    return Stamp(run.latest_time, run.run_id), RUNNING


def _lineage(content: Content, output: DatasetName, declared: Declaration | None) -> Lineage:
    columns = content.outputs.get(output, frozenset())
    if declared is None:
        return Lineage(content.inputs | {edge.source for edge in columns}, columns)
    if declared.columns is None:
        return Lineage(declared.sources, columns)
    return Lineage(declared.sources | {edge.source for edge in declared.columns}, declared.columns)


def _declarations(content: Content, order: Order) -> dict[DatasetName, Declaration]:
    """Return the latest explicit lineage of each output."""
    deleted, of_job = content.job_lineage_deleted, content.declared_by_job.items()
    standing = [(output, d) for output, d in content.declared_by_dataset.items() if d.value]
    standing += [(o, d) for o, d in of_job if not deleted or order.before(deleted.stamp, d.stamp)]
    return {output: d.value for output, d in order.latest_each(standing).items() if d.value}


def _renames(content: Content) -> dict[DatasetName, _Rename]:
    renames = {}
    for output, change in content.changes.items():
        if change.value and (previous := change.value.previous) and previous != output:
            schema = content.schemas.get(output)
            renames[output] = _Rename(previous, schema.value if schema else ())
    return renames


def _with_rename(edges: Lineage, rename: _Rename) -> Lineage:
    columns = map(column_identity, rename.columns)
    carried = {ColumnEdge(rename.previous, column, column, False) for column in columns}
    return Lineage(edges.sources | {rename.previous}, edges.columns | carried)


def _versions(
    content: Content, renames: dict[DatasetName, _Rename], *, is_run: bool
) -> dict[DatasetName, str | None]:
    versions: dict[DatasetName, str | None] = dict.fromkeys(content.outputs if is_run else ())
    versions |= {rename.previous: DROP for rename in renames.values()}
    return versions | {name: c.value.state for name, c in content.changes.items() if c.value}
