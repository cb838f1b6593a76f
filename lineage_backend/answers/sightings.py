"""What the latest statements said of some datasets: their schemas, row counts and checks."""

import math
from collections.abc import Collection, Iterator
from typing import NamedTuple

from lineage_backend.events.descriptive_facets import ASSERTIONS, COUNTS
from lineage_backend.events.names import DatasetName, column_identity
from lineage_backend.queries.catalog.descriptions import Description, Field, Loader
from lineage_backend.rules.facets import latest_places
from lineage_backend.rules.statements import Statement
from lineage_backend.store.past import Past, Period

_FACETS = ("schema", ASSERTIONS, *COUNTS)
# A job may report these only on what it reads, as tests do.
_CHECKS = (ASSERTIONS, "dataQualityMetrics")

Schema = dict[str, Field]


class Sighting(NamedTuple):
    statement: Statement
    is_write: bool
    about: Description

    @property
    def time(self) -> int:
        return self.statement.stamp.time

    @property
    def schema(self) -> Schema:
        """By identity; empty if the statement gave none."""
        return {column_identity(field.name): field for field in self.about.fields(self.about)}

    @property
    def rows(self) -> float | None:
        count = self.about.statistics.row_count
        return count if count is not None and abs(count) < 2**63 and math.isfinite(count) else None


class ColumnChange(NamedTuple):
    """One that is added has no `before`, and one that is removed no `after`."""

    before: Field | None
    after: Field | None


def sightings(
    past: Past, datasets: Collection[DatasetName], period: Period, limit: int
) -> dict[DatasetName, list[Sighting]]:
    """Return them oldest first. Readers are asked only of sources, and of tables with checks."""
    users, today = past.users(datasets), past.summaries(datasets)
    jobs = {name: set(users[name].writers) for name in datasets}
    for name, summary in today.items():
        is_checked = summary.profile and not summary.profile.facets.keys().isdisjoint(_CHECKS)
        if is_checked or not users[name].writers:
            jobs[name] |= users[name].readers
    own = past.of_datasets(datasets, period, limit)
    of_jobs, loader = past.of_jobs(set().union(*jobs.values()), period, limit), Loader(past.view)
    found = {}
    for name in datasets:
        said = {s.stamp: s for s in own[name] + [s for job in jobs[name] for s in of_jobs[job]]}
        found[name] = [
            seen for stamp in sorted(said) if (seen := _sighting(said[stamp], name, loader))
        ]
    loader.load()
    return found


def with_schemas(seen: list[Sighting]) -> list[Sighting]:
    """A writer knows a table better than a reader, who may list only what it reads."""
    given = [each for each in seen if "schema" in each.about.facets and each.schema]
    return [each for each in given if each.is_write and each.statement.settled] or [
        each for each in given if not each.is_write
    ]


def column_changes(before: Sighting | None, after: Sighting) -> Iterator[ColumnChange]:
    """Types are compared only within one job, since engines spell them differently."""
    old, new = before.schema if before else {}, after.schema
    is_same_job = before is not None and before.statement.job == after.statement.job
    for identity in sorted(old.keys() | new.keys()):
        was, now = old.get(identity), new.get(identity)
        if not (was and now) or (is_same_job and was.type and now.type and was.type != now.type):
            yield ColumnChange(was, now)


def _sighting(said: Statement, name: DatasetName, loader: Loader) -> Sighting | None:
    is_write = name in said.writes or name in said.versions
    if not (is_write or name in said.reads):
        return None
    places = latest_places(
        said.run.input_facets().get(name, {}), said.run.output_facets().get(name, {})
    )
    return Sighting(said, is_write, loader.describe(places, only=_FACETS))
