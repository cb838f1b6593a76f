"""A statement is what one run, one job event or one dataset event says."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from lineage_backend.naming.names import DatasetName, JobName, by_identity, column_identity
from lineage_backend.naming.tables import name_parts
from lineage_backend.openlineage.events import EventType
from lineage_backend.openlineage.facets import DROP, ColumnEdge, JobType
from lineage_backend.sql.mentions import is_among
from .change_capture import sources_by_name
from .columns import SchemaColumns, columns_of
from .content import Content, Declaration, JobDeclaration, resolved
from .dataset_metadata import DatasetMetadata, MetadataByDataset, merged_metadata
from .definitions import RoutineKey
from .order import Order, Stamp, merged_by_key
from .run_sql import PairQuery, RunSql
from .runs import ResolvedRun, RunSummary
from .table_history import TableHistory, history_of
from .warning_signs import WarningSigns

RUNNING = EventType.RUNNING.name
BAD_ENDINGS = (EventType.FAIL.name, EventType.ABORT.name)
_NO_EDGES = frozenset[ColumnEdge]()


class Pair(NamedTuple):
    """A job, by the name that it shares with others, and one output. A dataset event has no job."""

    job: JobName | None
    output: DatasetName


class Edges(NamedTuple):
    """A pair's table edges, or its column edges."""

    pair: Pair
    between_columns: bool


class Lineage(NamedTuple):
    """The edges into one output. No sources means "none", not "unknown"."""

    sources: frozenset[DatasetName]
    columns: frozenset[ColumnEdge]
    queries: frozenset[PairQuery] = frozenset()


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
    # What it says of a dataset only for now: through a location or a rename, or how it went.
    implied: MetadataByDataset
    sql: RunSql | None = None
    # Where it is the first success of its job under its parent run; see `siblings.py`.
    first_for: frozenset[Edges] = frozenset()

    @property
    def routines(self) -> dict[RoutineKey, bytes]:
        """Those that it has created or dropped."""
        return self.sql.routines if self.sql and self.settled else {}

    @property
    def earlier_reads(self) -> frozenset[DatasetName]:
        """What it read in its time, and would no longer."""
        ran = self.sql and self.sql.as_it_ran
        return ran.reads - self.reads if ran else frozenset()

    @property
    def shared_job(self) -> JobName | None:
        """The job of its pairs."""
        return self.run.summary.shared_job or self.job

    @property
    def parent(self) -> str | None:
        """The id of the run under which it adds up with others."""
        summary = self.run.summary
        return summary.details.parent[1] if summary.adds_up and summary.details.parent else None

    def is_whole(self, edges: Edges) -> bool:
        """Tell whether it names such edges, and has named all of its own."""
        lineage = self.lineage.get(edges.pair)
        names_some = lineage is not None and bool(lineage.columns or not edges.between_columns)
        # With no inputs, SQL that is understood in part has given a part of the sources.
        is_partial = (
            self.sql and self.sql.fault and self.sql.outputs and not self.run.summary.union.inputs
        )
        return names_some and self.settled and not (is_partial or self.run.summary.is_partial)

    @property
    def names_all_reads(self) -> bool:
        """Tell whether what its job read before, and it does not name, is read no longer."""
        summary, sql = self.run.summary, self.sql
        if not self.settled or summary.is_partial:
            return False
        if sql and sql.fault:
            return bool(summary.union.inputs)
        return bool(self.reads or (sql and (sql.outputs or self.state is None)))

    def replaces(self, edges: Edges) -> bool:
        """Tell whether the edges that were stated before it go."""
        return self.is_whole(edges) and (self.parent is None or edges in self.first_for)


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
    content = resolved(summary.content, run.aliases, order)
    sql = summary.sql.with_names(run.meant_by) if summary.sql and run.aliases else summary.sql
    given = content
    if sql:
        content = _with_tables_of(sql, content)
    audit_tables = summary.audit_tables if summary.stores_failures else ()
    if audit_tables:
        content = replace(content, outputs=dict.fromkeys(audit_tables, _NO_EDGES) | content.outputs)
    of_job = _job_declaration(content, order)
    declared, renames = _declarations(content, of_job, order), _renames(content)
    writes = frozenset(content.outputs) | frozenset(declared)

    lineage, possible = {}, _possible_sources(run)
    paired = sources_by_name(content.inputs, writes) if job_type.is_debezium else {}
    for output in writes:
        own = replace(content, inputs=paired[output]) if paired else content
        edges = _lineage(own, output, declaration := declared.get(output), of_job)
        if output in renames:
            edges = _with_rename(edges, renames[output])
        if sql:
            edges = _with_queries(sql, edges, output, is_declared=bool(declaration or of_job))
        if output in possible:
            edges = edges._replace(queries=edges.queries | {possible[output]})
        is_defined = sql and output in sql.outputs and sql.outputs[output].is_defined
        if (
            edges.sources
            or is_defined
            or (declaration and not (declaration.from_other_jobs or declaration.from_own_job))
        ):
            lineage[Pair(summary.shared_job or summary.job.value, output)] = edges

    # The past finds a statement by its pairs, so those of a routine's earlier body stay, empty.
    for output in sql.as_it_ran.outputs if sql and sql.as_it_ran else ():
        pair = Pair(summary.shared_job or summary.job.value, output)
        lineage.setdefault(pair, Lineage(frozenset(), _NO_EDGES))

    stamp, state = _stamp_and_state(summary)
    settled = state in (None, EventType.COMPLETE.name) or job_type.streaming
    implied = [(run.meant_by(name), metadata) for name, metadata in summary.locations.items()]
    times = summary.details.first_time, summary.latest_time
    implied += [
        (r.previous, DatasetMetadata(*times, columns_of(by_identity(r.columns))))
        for r in renames.values()
    ]
    implied += [(table, DatasetMetadata(*times)) for table in audit_tables]
    implied += _implied_by(sql, *times, stamp.time, settled) if sql else ()
    own_inputs = of_job.own.sources if of_job and of_job.own else frozenset()
    own_inputs |= sql.reads if sql else frozenset()
    versions = _versions(content, renames, is_run=state is not None)
    if sql:
        versions = _with_versions_of(sql, versions, given, is_run=state is not None)
    reads = content.inputs.union(own_inputs, *(edges.sources for edges in lineage.values()))
    writes = writes | sql.written if sql else writes
    implied += _how_it_went(summary, reads, writes)
    return Statement(
        run=run,
        stamp=stamp,
        job=summary.job.value,
        state=state,
        settled=settled,
        streaming=job_type.streaming,
        reads=reads,
        writes=writes,
        lineage=lineage,
        versions=versions if settled else {},
        implied=merged_by_key(implied, merged_metadata),
        sql=sql,
    )


def _how_it_went(
    run: RunSummary, reads: frozenset[DatasetName], writes: frozenset[DatasetName]
) -> Iterator[tuple[DatasetName, DatasetMetadata]]:
    """The event that reports a failure or tests may name no dataset.

    Both only grow with the run's events, since to take something back costs a dataset's history.
    """
    times = run.details.first_time, run.latest_time
    if run.failed_at is not None:
        failed = DatasetMetadata(*times, signs=WarningSigns(run.failed_at))
        yield from ((table, failed) for table in writes)
    if run.tests:
        # They are of what it writes, or else of what it reads.
        tested = writes if writes - run.audit_tables else writes | reads
        yield from ((table, DatasetMetadata(*times, checks=run.tests)) for table in tested)


def _stamp_and_state(run: RunSummary) -> tuple[Stamp, str | None]:
    if run.run_id is None:
        return run.job.stamp, None
    if run.ending:
        return Stamp(run.ending.time, run.run_id), run.ending.type.name
    return Stamp(run.latest_time, run.run_id), RUNNING


def _lineage(
    content: Content,
    output: DatasetName,
    declared: Declaration | None,
    of_job: JobDeclaration | None,
) -> Lineage:
    columns = content.outputs.get(output, _NO_EDGES)
    if declared is None:
        # Beside a job's `lineage` facet, an input feeds only the outputs that it is listed for.
        inputs = frozenset() if of_job else content.inputs
        return Lineage(inputs | {edge.source for edge in columns}, columns)
    sources, dataset_wide = declared.sources, declared.dataset_wide
    if declared.columns is not None:
        columns = declared.columns
        sources |= {edge.source for edge in columns}
    if declared.from_own_job:
        own = of_job and of_job.own
        sources |= own.sources if own else content.inputs
        dataset_wide |= own.dataset_wide if own else frozenset()
    if dataset_wide:
        schema = content.schemas.get(output)
        targets = {*declared.targets, *(edge.target_column for edge in columns)}
        targets.update(map(column_identity, schema.value if schema else ()))
        columns |= {ColumnEdge(*source, to, True) for source in dataset_wide for to in targets}
    return Lineage(sources, columns)


def _possible_sources(run: ResolvedRun) -> dict[DatasetName, PairQuery]:
    found = defaultdict(list)
    for output, source, column in sorted(run.summary.possible_sources):
        found[run.meant_by(output)].append((run.meant_by(source), column))
    return {output: PairQuery(possible=tuple(columns)) for output, columns in found.items()}


def _with_tables_of(sql: RunSql, content: Content) -> Content:
    if not (sql.unlisted or sql.temporary) and sql.outputs.keys() <= content.outputs.keys():
        return content
    outputs = dict.fromkeys(sql.outputs, _NO_EDGES) | content.outputs
    outputs = {name: edges for name, edges in outputs.items() if name not in sql.temporary}
    return replace(content, inputs=content.inputs - sql.temporary, outputs=outputs)


def _with_queries(
    sql: RunSql, stated: Lineage, output: DatasetName, *, is_declared: bool
) -> Lineage:
    """An input that the SQL does not account for still feeds every output."""
    own = sql.outputs.get(output)
    if own is None:
        return Lineage(stated.sources, stated.columns, frozenset([sql.unread()]))
    is_in_doubt = output in sql.in_doubt
    queries = own.queries | {sql.unread()} if is_in_doubt else own.queries
    if is_declared:
        kept = stated.sources | {output}
        cut = (
            q._replace(tables=tuple(t for t in q.tables if t[1] in kept), unlisted=())
            for q in queries
        )
        return Lineage(stated.sources, stated.columns, frozenset(cut))
    explained = sql.temporary
    if not is_in_doubt:
        unread = (
            n for n in stated.sources if sql.fault and is_among(name_parts(n), sql.mentions.read)
        )
        explained = explained.union(sql.reads, sql.outputs, sql.alterations, unread)
    return Lineage(own.sources | (stated.sources - explained), stated.columns, queries)


def _implied_by(
    sql: RunSql, first: int, latest: int, ended: int, is_settled: bool
) -> Iterator[tuple[DatasetName, DatasetMetadata]]:
    yield from ((name, DatasetMetadata(first, latest)) for name in sql.unlisted)
    for name in sql.passed_through:
        yield name, DatasetMetadata(first, latest, passed_through_at=latest)
    for name, is_view in sql.is_view.items():
        yield name, DatasetMetadata(first, latest, latest_is_view=(latest, is_view))
    for name, columns in sql.declared.items():
        spelled, listed = (
            columns_of(by_identity(columns), latest),
            SchemaColumns(ended, True, True, columns),
        )
        history = history_of(listed, is_written=True)
        yield name, DatasetMetadata(first, latest, spelled, written_columns=listed, history=history)
    for name, alterations in sql.alterations.items() if is_settled else ():
        history = TableHistory({}, dict.fromkeys(alterations, (ended,)))
        added = filter(None, (each.of_column.new for each in alterations if each.column))
        yield (
            name,
            DatasetMetadata(first, latest, columns_of(by_identity(added), latest), history=history),
        )


def _with_versions_of(
    sql: RunSql, versions: dict[DatasetName, str | None], given: Content, *, is_run: bool
) -> dict[DatasetName, str | None]:
    """`given` is what the events themselves say. Their lifecycle facets go before the SQL."""
    stated = {name for name, change in given.changes.items() if change.value}
    own = {
        n: state
        for n, state in versions.items()
        if n not in sql.outputs or n in given.outputs or n in stated
    }
    of_sql = dict.fromkeys(sql.written if is_run else sql.brought_back)
    return of_sql | own | dict.fromkeys((sql.dropped - stated) | sql.passed_through, DROP)


def _job_declaration(content: Content, order: Order) -> JobDeclaration | None:
    facet, deleted = content.job_lineage, content.job_lineage_deleted
    return (
        facet.value if facet and (not deleted or order.before(deleted.stamp, facet.stamp)) else None
    )


def _declarations(
    content: Content, job: JobDeclaration | None, order: Order
) -> dict[DatasetName, Declaration]:
    """Return the latest explicit lineage of each output."""
    deleted, of_job = content.job_lineage_deleted, content.declared_by_job.items()
    standing = [(output, d) for output, d in content.declared_by_dataset.items() if d.value]
    standing += [(o, d) for o, d in of_job if not deleted or order.before(deleted.stamp, d.stamp)]
    listed = {output: d.value for output, d in order.latest_each(standing).items() if d.value}
    # A facet that lists only the job's own inputs leaves its outputs to the event.
    return (
        dict.fromkeys(content.outputs, job.own) | listed
        if job and job.own and not job.lists_outputs
        else listed
    )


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
