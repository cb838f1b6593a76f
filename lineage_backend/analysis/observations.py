"""The schemas, row counts and checks that recent statements reported for some datasets."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from lineage_backend.catalog.facets import FacetLoader
from lineage_backend.model.facet_locations import latest_locations
from lineage_backend.model.run_sql import PairQuery
from lineage_backend.model.statements import Pair, Statement
from lineage_backend.naming.names import DatasetName, JobName, column_identity
from lineage_backend.openlineage.facets import (
    ASSERTIONS,
    COLUMN_METRICS,
    COUNTS,
    DBT_MODEL,
    JOB_TYPE,
    SCHEMA,
    SCHEMA_FIELDS,
    TESTS,
    Facets,
    SchemaField,
    SomeFacets,
    dbt_kind_of,
    row_count_of,
)
from lineage_backend.store.history.past import Past, Period

_FACETS: SomeFacets = [SCHEMA, ASSERTIONS, TESTS, JOB_TYPE, DBT_MODEL, *COUNTS]
# A job may report these only on what it reads, as tests do.
_CHECKS = (ASSERTIONS.name, COLUMN_METRICS.name)

SchemaFields = dict[str, SchemaField]
# The jobs to ask about each dataset. None stands for its versions and its dataset events.
Reporters = dict[DatasetName, set[JobName | None]]


class Observation(NamedTuple):
    """What one statement reported about one dataset that it read or wrote.

    `defined` are the columns that its SQL gives the dataset, where those stand for its schema.
    """

    statement: Statement
    is_write: bool
    facets: Facets
    defined: tuple[str, ...] = ()

    @property
    def time(self) -> int:
        return self.statement.stamp.time

    @property
    def fields(self) -> list[SchemaField]:
        return list(map(SchemaField, self.defined)) if self.defined else self.facets[SCHEMA_FIELDS]

    @property
    def lists_all_columns(self) -> bool:
        """Without its catalog, dbt lists only the columns that are documented."""
        given = self.facets[SCHEMA]
        is_dbt = dbt_kind_of(self.facets) or self.facets[DBT_MODEL].materialized
        return bool(self.fields) and not (given and not given.is_typed and is_dbt)

    @property
    def schema(self) -> SchemaFields:
        """By identity; empty if the statement gave none."""
        return {column_identity(field.name): field for field in self.fields}

    @property
    def rows(self) -> float | None:
        return row_count_of(self.facets)


class ColumnChange(NamedTuple):
    """One that is added has no `before`, and one that is removed no `after`."""

    before: SchemaField | None
    after: SchemaField | None


def observations(
    past: Past, datasets: Collection[DatasetName], period: Period, limit: int
) -> dict[DatasetName, list[Observation]]:
    """Return them oldest first. Readers are asked only of sources, and of tables with checks."""
    users, today = past.users(datasets), past.summaries(datasets)
    jobs: Reporters = {name: {None, *users[name].writers} for name in datasets}
    for name, summary in today.items():
        known = summary.metadata
        is_checked = known and (known.checks or not known.facets.keys().isdisjoint(_CHECKS))
        if is_checked or not users[name].writers:
            jobs[name] |= users[name].readers
    return reported_by(past, jobs, period, limit)


def reported_by(
    past: Past, jobs: Reporters, period: Period, limit: int
) -> dict[DatasetName, list[Observation]]:
    about = past.of_datasets((name for name in jobs if None in jobs[name]), period, limit)
    every = (job for own in jobs.values() for job in own if job)
    for job, statements in past.of_jobs(every, period, limit).items():
        for each in statements:
            for name in jobs.keys() & {*each.reads, *each.writes, *each.versions}:
                if job in jobs[name]:
                    about[name].append(each)
    found, loader = {}, FacetLoader(past.view)
    for name in jobs:
        by_stamp = {each.stamp: each for each in about[name]}
        seen = (_observation(by_stamp[stamp], name, loader) for stamp in sorted(by_stamp))
        found[name] = list(filter(None, seen))
    loader.load()
    return found


def with_schemas(past: Past, name: DatasetName, seen: list[Observation]) -> list[Observation]:
    """A writer knows a table better than a reader, who may list only what it reads."""
    written = [each for each in seen if each.is_write and each.statement.settled]
    read = (each for each in seen if not each.is_write)
    return (
        _defined_by_sql(past, name, written)
        or [each for each in written if each.lists_all_columns]
        or [each for each in read if each.lists_all_columns]
    )


def _defined_by_sql(past: Past, name: DatasetName, written: list[Observation]) -> list[Observation]:
    """dbt lists only the documented columns, so changed SQL tells more than its schemas."""
    queries = {_queries(each.statement, name) for each in written} - {frozenset()}
    known = past.summaries([name]).get(name) if len(queries) > 1 else None
    if not known or known.declared_columns.is_firm:
        return []
    defined = ((each, columns_by_sql(past, each.statement, name)) for each in written)
    return [each._replace(defined=columns) for each, columns in defined if columns]


def columns_by_sql(past: Past, statement: Statement, table: DatasetName) -> tuple[str, ...]:
    """Return none unless its SQL defines the table, and all the columns are known."""
    own = statement.sql.outputs.get(table) if statement.sql else None
    if not (own and own.is_defined):
        return ()
    columns = past.sql.bound(dict.fromkeys(_queries(statement, table)), table)
    return columns.filtered if columns.is_complete else ()


def _queries(statement: Statement, table: DatasetName) -> frozenset[PairQuery]:
    lineage = statement.lineage.get(Pair(statement.shared_job, table))
    return lineage.queries if lineage else frozenset()


def column_changes(before: Observation | None, after: Observation) -> Iterator[ColumnChange]:
    """Types are compared only within one job, since engines spell them differently."""
    if before and before.fields == after.fields:
        return
    old, new = before.schema if before else {}, after.schema
    is_same_job = before is not None and before.statement.shared_job == after.statement.shared_job
    for identity in sorted(old.keys() | new.keys()):
        was, now = old.get(identity), new.get(identity)
        if not (was and now) or (is_same_job and was.type and now.type and was.type != now.type):
            yield ColumnChange(was, now)


def is_test(statement: Statement) -> bool:
    """Tell whether it only checks tables. It may keep the rows that fail."""
    summary = statement.run.summary
    details, writes = summary.details, statement.writes - summary.audit_tables
    checked = (not facets.keys().isdisjoint(_CHECKS) for facets in details.input_facets.values())
    return not writes and (TESTS.name in details.run_facets or any(checked))


def _observation(
    statement: Statement, name: DatasetName, loader: FacetLoader
) -> Observation | None:
    is_write = name in statement.writes or name in statement.versions
    if not (is_write or name in statement.reads):
        return None
    locations = latest_locations(
        statement.run.input_facets().get(name, {}), statement.run.output_facets().get(name, {})
    )
    details = statement.run.summary.details
    # A run's tests are of what it writes, or else of what it reads.
    if (tests := details.run_facets.get(TESTS.name)) and (is_write or is_test(statement)):
        locations = locations | {TESTS.name: tests}
    if locations and (kind := details.job_facets.get(JOB_TYPE.name)):
        locations = locations | {JOB_TYPE.name: kind}
    return Observation(statement, is_write, loader.add(locations, only=_FACETS))
