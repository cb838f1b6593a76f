"""A run is the union of its events.

`merge` is commutative, associative and idempotent, and a summary does not grow with the number
of events: so order and duplicates change nothing, and the millionth heartbeat costs what the
first did. A job event or a dataset event is summarised as a run of one event.
"""

import threading
from collections.abc import Collection, Hashable, Mapping, Set
from typing import NamedTuple

from cachetools import LRUCache
from msgspec import Struct
from msgspec.structs import replace

from lineage_backend.core.times import END_OF_TIME
from lineage_backend.naming import warehouses
from lineage_backend.naming.names import DatasetName, JobName
from lineage_backend.naming.rules import Rules
from lineage_backend.naming.tables import is_of_query_engine
from lineage_backend.openlineage.events import Event, EventType
from lineage_backend.openlineage.facets import JobType
from lineage_backend.sql.shapes import emptied_tables
from .checks import CheckLogs, logs_in, merged_logs
from .content import Aliases, Content, added_up, content_of, size_of_content
from .dataset_metadata import MetadataByDataset, merged_metadata
from .definitions import Definitions
from .facet_locations import latest_locations
from .order import Order, Stamp, Stamped, greater, merged_by_key
from .run_details import (
    FacetsByDataset,
    PartsByDataset,
    RunDetails,
    details_of,
    merged_details,
    merged_parts,
)
from .run_sql import RunQuery, RunSql
from .sizes import Size
from .sql_links import Setting
from .sql_reading import run_sql

# The table that last claimed each location.
Claims = dict[DatasetName, Stamped[DatasetName]]

# What SQL that follows no routine and no table's history means. It is the same on each rerun.
_readings = LRUCache[Hashable, tuple[RunSql, int]](48 << 20, getsizeof=lambda kept: kept[1])
_readings_lock = threading.Lock()
_LEAST_BYTES = 1000


class Ending(NamedTuple):
    time: int
    type: EventType
    is_final: bool = False

    @property
    def rank(self) -> tuple[bool, int, EventType]:
        return self.is_final, self.time, self.type


class RunSummary(Struct, frozen=True, array_like=True):
    """`locations` are the names that a table may claim. They stand here as they were given."""

    run_id: str | None
    job: Stamped[JobName | None]
    latest_time: int
    last_ending: Ending | None
    job_type: Stamped[JobType] | None
    union: Content
    # Kept for every run, since a later event may reveal that the job sends snapshots. A stamped
    # None stands for the union, which it mostly is.
    snapshot: Stamped[Content | None] | None
    claims: Claims
    locations: MetadataByDataset
    details: RunDetails
    # The name that its job shares with others, if that is not the job's own.
    shared_job: JobName | None = None
    # Whether it adds up with the other runs of its job under its parent.
    adds_up: bool = False
    # Whether its producer says that some of its lineage may be missing.
    is_partial: bool = False
    audit_tables: frozenset[DatasetName] = frozenset()
    stores_failures: bool = False
    # A stamped None marks a deleted facet. dbt sends a model's statements as runs under it.
    query: Stamped[RunQuery | None] | None = None
    queries_of_children: frozenset[RunQuery] = frozenset()
    # What those say, given the rest. `with_sql` sets it once events are merged.
    sql: RunSql | None = None
    # Each as an output, and a source and its column that the output's column lineage may mean.
    possible_sources: frozenset[tuple[DatasetName, DatasetName, str]] = frozenset()
    # From its `test` facets, which do not say what they test.
    tests: CheckLogs = {}
    # That of its last FAIL or ABORT, even if a COMPLETE has followed.
    failed_at: int | None = None

    @property
    def ending(self) -> Ending | None:
        """A Debezium connector that has sent anything since its FAIL has restarted."""
        ending, heartbeat = self.last_ending, self.details.heartbeat
        if ending and heartbeat is not None and self.job_type and self.job_type.value.is_debezium:
            return None if ending.type is EventType.FAIL and heartbeat > ending.time else ending
        return ending

    @property
    def started(self) -> int | None:
        """With no START, the first event stands in for it, unless that already ends the run."""
        details = self.details
        if details.started is not None or (self.ending and self.ending.time == details.first_time):
            return details.started
        return details.first_time

    @property
    def ended(self) -> int | None:
        return self.ending.time if self.ending else None

    @property
    def most_edges(self) -> int:
        return size_of_content(self.content).edges

    @property
    def content(self) -> Content:
        if self.job_type and self.job_type.value.snapshots:
            return (self.snapshot.value or self.union) if self.snapshot else Content()
        return self.union

    @property
    def queries(self) -> Collection[RunQuery]:
        return [self.query.value] if self.query and self.query.value else self.queries_of_children

    @property
    def claimable(self) -> Set[DatasetName]:
        return self.locations.keys() | self.sql.claimable if self.sql else self.locations.keys()

    @property
    def size(self) -> Size:
        return size_of_content(self.union)

    @property
    def unclaimed(self) -> frozenset[DatasetName]:
        """The locations whose meaning the run leaves to others."""
        claimable = self.claimable
        contests = map(warehouses.contest_for, filter(warehouses.is_in_warehouse, claimable))
        left = (
            each for each in claimable - self.claims.keys() if not warehouses.is_in_warehouse(each)
        )
        return frozenset([*left, *contests])


class ResolvedRun(Struct, frozen=True, array_like=True):
    summary: RunSummary
    aliases: dict[DatasetName, DatasetName]
    # The tables that own its locations, and that a catalog's table may claim in turn.
    owners_followed: frozenset[DatasetName] = frozenset()

    @property
    def follows(self) -> frozenset[DatasetName]:
        """The names whose meaning can still change."""
        sql = self.summary.sql
        return self.summary.unclaimed.union(self.owners_followed, sql.follows if sql else ())

    def meant_by(self, name: DatasetName) -> DatasetName:
        return self.aliases.get(name, name)

    def input_facets(self) -> FacetsByDataset:
        return self._resolved(self.summary.details.input_facets)

    def output_facets(self) -> FacetsByDataset:
        return self._resolved(self.summary.details.output_facets)

    def parts_read(self) -> PartsByDataset:
        return merged_parts(
            (self.meant_by(n), p) for n, p in self.summary.details.parts_read.items()
        )

    def parts_written(self) -> PartsByDataset:
        written = self.summary.details.parts_written
        return merged_parts((self.meant_by(name), parts) for name, parts in written.items())

    def _resolved(self, named: FacetsByDataset) -> FacetsByDataset:
        if not self.aliases:
            return named
        return merged_by_key(((self.meant_by(n), f) for n, f in named.items()), latest_locations)


def summarise(event: Event, named: MetadataByDataset, rules: Rules) -> RunSummary:
    """`named` is `named_by(event)`."""
    stamp = Stamp(event.time, "", event.type, event.id)
    content, job, run = content_of(event, stamp), event.job, event.run
    shared_job = rules.shared_job(job.name, job.is_dbt_model) if job else None
    is_final = bool(run and run.has_failed_for_good and event.type is EventType.FAIL)
    return RunSummary(
        run_id=event.run_id,
        job=Stamped(stamp, job.name if job else None),
        latest_time=event.time,
        last_ending=Ending(event.time, event.type, is_final) if event.type.is_terminal else None,
        job_type=Stamped(stamp, job.job_type) if job and job.job_type else None,
        union=content,
        snapshot=Stamped(stamp, None) if event.inputs or event.outputs else None,
        claims={
            location: Stamped(stamp.at(given.position), given.dataset)
            for given in event.inputs + event.outputs
            for location in given.claims
        }
        | _bids_for_plain_names(event),
        locations={
            name: metadata for name, metadata in named.items() if rules.may_be_claimed(name)
        },
        details=details_of(event),
        shared_job=shared_job if job and shared_job != job.name else None,
        adds_up=bool(run and run.parent_id and rules.has("parent_runs")),
        is_partial=bool(run and run.has_extraction_error and rules.has("extraction_errors")),
        audit_tables=event.audit_tables,
        stores_failures=bool(job and job.stores_failures),
        possible_sources=frozenset(
            (output.dataset, *each) for output in event.outputs for each in output.possible_sources
        ),
        tests=_tests_in(event) if run and run.checks else {},
        failed_at=event.time if run and event.type in (EventType.FAIL, EventType.ABORT) else None,
    )


def _tests_in(event: Event) -> CheckLogs:
    """A run may report one check in both facets, and with its column only in the dataset's."""
    asserted = {c.name for each in event.inputs + event.outputs for c in each.checks if c.column}
    checks = event.run.checks if event.run else ()
    return logs_in(event, (each for each in checks if each.name not in asserted))


def _bids_for_plain_names(event: Event) -> Claims:
    """They are ranked and not dated, so that the same warehouse wins whichever events are kept."""
    bids = sorted(
        (Stamp(warehouses.rank_of(f"{each.catalog.name} {each.warehouse}"), name.name), name)
        for each in event.inputs + event.outputs
        if each.catalog and warehouses.is_in_warehouse(name := each.dataset)
    )
    return {warehouses.contest_for(name): Stamped(rank, name) for rank, name in bids}


def merge(a: RunSummary, b: RunSummary, order: Order) -> RunSummary:
    job, union = order.earliest(a.job, b.job), added_up(a.union, b.union, order)
    if snapshot := order.latest(a.snapshot, b.snapshot):
        last = snapshot.value or (a if snapshot is a.snapshot else b).union
        snapshot = Stamped(snapshot.stamp, None if last == union else last)
    return RunSummary(
        run_id=a.run_id,
        job=job,
        latest_time=max(a.latest_time, b.latest_time),
        last_ending=max(
            filter(None, (a.last_ending, b.last_ending)), key=lambda each: each.rank, default=None
        ),
        job_type=order.latest(a.job_type, b.job_type),
        union=union,
        snapshot=snapshot,
        claims=order.latest_each([*a.claims.items(), *b.claims.items()]),
        locations=merged_by_key([*a.locations.items(), *b.locations.items()], merged_metadata),
        details=merged_details(a.details, b.details),
        shared_job=a.shared_job if job is a.job else b.shared_job,
        adds_up=a.adds_up or b.adds_up,
        is_partial=a.is_partial or b.is_partial,
        audit_tables=a.audit_tables | b.audit_tables,
        stores_failures=a.stores_failures or b.stores_failures,
        query=order.latest(a.query, b.query),
        queries_of_children=a.queries_of_children | b.queries_of_children,
        possible_sources=a.possible_sources | b.possible_sources,
        tests=merged_logs(a.tests, b.tests),
        failed_at=greater(a.failed_at, b.failed_at),
    )


def with_query(run: RunSummary, event: Event, parsed: Mapping[bytes, bytes]) -> RunSummary:
    """`run` is the summary of the event alone. `parsed` has its query, by its digest."""
    if not ((job := event.job) and (job.query or job.query_deleted)):
        return run
    given = job.query
    query = given and RunQuery(
        parsed[given.digest], given.defaults, given.is_from_engine, chart=given.chart
    )
    if given and query and job.uses:
        query = query._replace(empties=emptied_tables(given.text, given.dialect))
    if not job.is_dbt_statement:
        return replace(run, query=Stamped(run.job.stamp, query))
    is_for_parent = event.run and not event.run.parent_id
    if not (query and is_for_parent):
        return run
    return replace(run, queries_of_children=frozenset([query._replace(is_of_child=True)]))


def with_sql(
    run: RunSummary, rules: Rules, known: Definitions, until: int = END_OF_TIME
) -> RunSummary:
    if not run.queries:
        return run
    content, other_names = run.content, {n: each.other_names for n, each in run.locations.items()}
    audit_tables = run.audit_tables if run.stores_failures else frozenset()
    outputs = audit_tables.union(content.outputs)
    time = run.latest_time if run.ended is None else run.ended
    setting = Setting(known, time, run.run_id is not None, until)
    given = tuple(run.queries), content.inputs, outputs, tuple(other_names.items())
    with _readings_lock:
        sql, _ = _readings.get(shape := (*given, rules, setting.is_run), (None, 0))
    if sql is None:
        sql = run_sql(run.queries, content.inputs, outputs, other_names, rules, setting)
        size = _LEAST_BYTES * (1 + len(content.inputs) + len(outputs))
        size += 2 * sum(len(each.parsed) for each in run.queries)
        if not sql.follows and size < _readings.maxsize:
            with _readings_lock:
                _readings[shape] = sql, size
    return replace(run, sql=sql)


def resolve(run: RunSummary, owners: Aliases) -> ResolvedRun:
    """A location means the table that the run itself claimed it for, else its last owner.

    That table may in turn be a second name of a catalog's, or have won its plain name.
    """
    claimable, followed = run.claimable, set[DatasetName]()
    own = {name: claim.value for name, claim in run.claims.items() if name in claimable}

    def meant_by(name: DatasetName) -> DatasetName:
        if not warehouses.is_in_warehouse(name):
            name = own.get(name) or owners.get(name, name)
        if is_of_query_engine(name):
            followed.update({name} - run.claims.keys())
            name = own.get(name) or owners.get(name, name)
        if warehouses.is_in_warehouse(name):
            followed.add(contest := warehouses.contest_for(name))
            name = warehouses.plain(name) if owners.get(contest, name) == name else name
        return name

    aliases = {name: meant for name in claimable if (meant := meant_by(name)) != name}
    return ResolvedRun(run, aliases, frozenset(followed - run.unclaimed if followed else ()))


def claimed_next(table: DatasetName) -> DatasetName | None:
    """Return the name whose claim says what a location's owner means, if that is open."""
    if warehouses.is_in_warehouse(table):
        return warehouses.contest_for(table)
    return table if is_of_query_engine(table) else None
