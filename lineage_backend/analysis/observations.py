"""The schemas, row counts and checks that recent statements reported for some datasets."""

import math
from collections.abc import Collection, Iterator
from typing import NamedTuple

from lineage_backend.catalog.facets import FacetLoader
from lineage_backend.model.facet_locations import latest_locations
from lineage_backend.model.statements import Statement
from lineage_backend.naming.names import DatasetName, column_identity
from lineage_backend.openlineage.facets import (
    ASSERTIONS,
    COLUMN_METRICS,
    COUNTS,
    SCHEMA,
    SCHEMA_FIELDS,
    Facets,
    SchemaField,
    SomeFacets,
    counts_of,
)
from lineage_backend.store.past import Past, Period

_FACETS: SomeFacets = [SCHEMA, ASSERTIONS, *COUNTS]
# A job may report these only on what it reads, as tests do.
_CHECKS = (ASSERTIONS.name, COLUMN_METRICS.name)

SchemaFields = dict[str, SchemaField]


class Observation(NamedTuple):
    """What one statement reported about one dataset that it read or wrote."""

    statement: Statement
    is_write: bool
    facets: Facets

    @property
    def time(self) -> int:
        return self.statement.stamp.time

    @property
    def schema(self) -> SchemaFields:
        """By identity; empty if the statement gave none."""
        return {column_identity(field.name): field for field in self.facets[SCHEMA_FIELDS]}

    @property
    def rows(self) -> float | None:
        count = counts_of(self.facets).rows
        return count if count is not None and abs(count) < 2**63 and math.isfinite(count) else None


class ColumnChange(NamedTuple):
    """One that is added has no `before`, and one that is removed no `after`."""

    before: SchemaField | None
    after: SchemaField | None


def observations(
    past: Past, datasets: Collection[DatasetName], period: Period, limit: int
) -> dict[DatasetName, list[Observation]]:
    """Return them oldest first. Readers are asked only of sources, and of tables with checks."""
    users, today = past.users(datasets), past.summaries(datasets)
    jobs = {name: set(users[name].writers) for name in datasets}
    for name, summary in today.items():
        is_checked = summary.metadata and not summary.metadata.facets.keys().isdisjoint(_CHECKS)
        if is_checked or not users[name].writers:
            jobs[name] |= users[name].readers
    own = past.of_datasets(datasets, period, limit)
    of_jobs, loader = (
        past.of_jobs(set().union(*jobs.values()), period, limit),
        FacetLoader(past.view),
    )
    found = {}
    for name in datasets:
        by_stamp = {s.stamp: s for s in own[name] + [s for job in jobs[name] for s in of_jobs[job]]}
        seen = (_observation(by_stamp[stamp], name, loader) for stamp in sorted(by_stamp))
        found[name] = list(filter(None, seen))
    loader.load()
    return found


def with_schemas(seen: list[Observation]) -> list[Observation]:
    """A writer knows a table better than a reader, who may list only what it reads."""
    written = [each for each in seen if each.is_write and each.statement.settled]
    read = (each for each in seen if not each.is_write)
    return list(filter(_has_schema, written)) or list(filter(_has_schema, read))


def _has_schema(seen: Observation) -> bool:
    return bool(seen.facets[SCHEMA_FIELDS])


def column_changes(before: Observation | None, after: Observation) -> Iterator[ColumnChange]:
    """Types are compared only within one job, since engines spell them differently."""
    if before and before.facets[SCHEMA_FIELDS] == after.facets[SCHEMA_FIELDS]:
        return
    old, new = before.schema if before else {}, after.schema
    is_same_job = before is not None and before.statement.job == after.statement.job
    for identity in sorted(old.keys() | new.keys()):
        was, now = old.get(identity), new.get(identity)
        if not (was and now) or (is_same_job and was.type and now.type and was.type != now.type):
            yield ColumnChange(was, now)


def _observation(
    statement: Statement, name: DatasetName, loader: FacetLoader
) -> Observation | None:
    is_write = name in statement.writes or name in statement.versions
    if not (is_write or name in statement.reads):
        return None
    locations = latest_locations(
        statement.run.input_facets().get(name, {}), statement.run.output_facets().get(name, {})
    )
    return Observation(statement, is_write, loader.add(locations, only=_FACETS))
