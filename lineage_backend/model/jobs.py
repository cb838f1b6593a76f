"""The stored summary of one job. Its state is that of its latest run."""

from collections.abc import Callable, Sequence
from typing import NamedTuple
from zlib import crc32

from msgspec import Struct
from msgspec.structs import replace

from lineage_backend.naming.names import JobName
from lineage_backend.naming.rules import Rules
from lineage_backend.openlineage.events import Event
from lineage_backend.openlineage.facets import Labels, SqlFile, SyncScope, Use, steady_text
from .facet_locations import FacetLocations, latest_locations, locations_in
from .order import greater
from .statements import Revision
from .uses import merged_uses


class LatestRun(NamedTuple):
    time: int
    run_id: str
    state: str


class JobSummary(Struct, frozen=True, array_like=True):
    name: JobName
    first_time: int
    latest_time: int
    facets: FacetLocations = {}
    latest_job_event: int | None = None
    # A deletion retires the statements up to its time.
    deleted_until: int | None = None
    latest_run: LatestRun | None = None
    runs: int = 0
    # The names that it shares with other jobs, for the rules of edges.
    shared_names: frozenset[JobName] = frozenset()
    latest_labels: tuple[int, Labels] | None = None
    # When its SQL was last not understood, and why. Nothing may tell which tables that wrote.
    unread_sql: tuple[int, str] | None = None
    # The file that it was last loaded from, with the time.
    file: tuple[int, SqlFile] | None = None
    # Of a query from a log. One that `only_reads` is not shown as a job.
    uses: tuple[Use, ...] = ()
    only_reads: bool = False
    # What it covers if it is a source's own job, with the time.
    scope: tuple[int, SyncScope] | None = None
    # The last two texts of its SQL, each as when it was last sent and a checksum.
    sql_marks: tuple[tuple[int, int], ...] = ()
    latest_owners: tuple[int, tuple[str, ...]] | None = None

    @property
    def is_listed(self) -> bool:
        return not (self.deleted or self.only_reads)

    @property
    def labels(self) -> Labels:
        return self.latest_labels[1] if self.latest_labels else Labels()

    @property
    def owners(self) -> list[str]:
        return sorted({*self.labels.owners, *(self.latest_owners[1] if self.latest_owners else ())})

    @property
    def deleted(self) -> bool:
        if (until := self.deleted_until) is None:
            return False
        last_ran = self.latest_run.time if self.latest_run else None
        return until == _latest(until, self.latest_job_event, last_ran)


def with_event(known: JobSummary | None, event: Event, rules: Rules) -> JobSummary:
    job = event.job
    assert job, "a dataset event says nothing of a job"
    known = known or JobSummary(job.name, event.time, event.time)
    if (shared := rules.shared_job(job.name, job.is_dbt_model)) != job.name:
        known = replace(known, shared_names=known.shared_names | {shared})
    known = replace(
        known,
        first_time=min(known.first_time, event.time),
        latest_time=max(known.latest_time, event.time),
        facets=latest_locations(known.facets, locations_in(job.facets, event, "job")),
    )
    if job.query and job.query.fault:
        known = replace(known, unread_sql=greater(known.unread_sql, (event.time, job.query.fault)))
    if job.query:
        mark = event.time, crc32(steady_text(job.query.text, event.time).encode(errors="replace"))
        latest = {text: time for time, text in sorted([*known.sql_marks, mark])}
        known = replace(
            known, sql_marks=tuple(sorted((t, text) for text, t in latest.items())[-2:])
        )
    if job.own_owners is not None:
        known = replace(
            known, latest_owners=greater(known.latest_owners, (event.time, job.own_owners))
        )
    if job.file:
        known = replace(known, file=greater(known.file, (event.time, job.file)))
    if job.uses:
        uses = merged_uses(known.uses, job.uses.uses)
        known = replace(known, uses=uses, only_reads=known.only_reads or job.uses.only_reads)
    if job.scope:
        known = replace(known, scope=greater(known.scope, (event.time, job.scope)))
    if event.run:
        if labels := event.run.labels:
            return replace(known, latest_labels=greater(known.latest_labels, (event.time, labels)))
        return known
    if job.deleted:
        return replace(known, deleted_until=_latest(event.time, known.deleted_until))
    return replace(known, latest_job_event=_latest(event.time, known.latest_job_event))


def with_revisions(
    known: JobSummary,
    revisions: Sequence[Revision],
    latest_other_run: Callable[[], LatestRun | None],
) -> JobSummary:
    """`latest_other_run` is asked only if the known run moved back in time, or to another job."""
    runs = [
        LatestRun(new.stamp.time, new.stamp.run_id, new.state)
        for _, new in revisions
        if new.state and new.job == known.name
    ]
    counted = sum(1 for old, _ in revisions if old and old.state and old.job == known.name)
    latest = known.latest_run
    if latest and any(new.stamp.run_id == latest.run_id for _, new in revisions):
        overtaken = any(run[:2] >= latest[:2] for run in runs)
        latest = None if overtaken else latest_other_run()
    latest = max([*runs, latest] if latest else runs, default=None)
    return replace(known, latest_run=latest, runs=known.runs + len(runs) - counted)


def _latest(time: int, *others: int | None) -> int:
    return max([time, *(other for other in others if other is not None)])
