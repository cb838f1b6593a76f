"""Tables that are written and not read, and jobs that have stopped."""

from collections import defaultdict
from collections.abc import Iterator

from more_itertools import map_reduce

from lineage_backend.catalog.dataset import Dataset
from lineage_backend.catalog.datasets import datasets_with_keys
from lineage_backend.catalog.jobs import brief_jobs
from lineage_backend.core.times import DAY, END_OF_TIME, format_optional_time, format_time
from lineage_backend.model.schedules import is_to_come_again
from lineage_backend.model.statements import Statement
from lineage_backend.naming.names import DatasetName, JobName
from lineage_backend.openlineage.dbt import AUDIT_SCHEMA
from lineage_backend.openlineage.facets import JOB_TYPE, OWNERSHIP, dbt_kind_of
from lineage_backend.store.catalog import listings, lookup
from lineage_backend.store.connection.generations import View
from lineage_backend.store.graph.summaries import read_summaries
from lineage_backend.store.graph.table_edges import table_edges
from lineage_backend.store.history import health
from lineage_backend.store.history.health import RUNS_COMPARED
from lineage_backend.store.history.past import Past, Period
from lineage_backend_client.replies.common import JobReference
from lineage_backend_client.replies.health import StoppedJob, Unused, UnusedTable
from ..dashboards import not_viewed
from ..dormancy import stopped_jobs, views_among
from ..observations import is_test
from ..unseen import Unseen
from ..verdict import judgement
from ..why.examining import reference_times
from .unused_columns import histories, periods_of, unused_columns


def unused_of(view: View, since: int | None, days: int) -> Unused:
    latest, past = reference_times(view, END_OF_TIME).latest, Past(view)
    since = latest - days * DAY if since is None else since
    unread = datasets_with_keys(view, health.unread_since(view, since), only=[OWNERSHIP])
    unread = [each for each in unread if not _is_shown(each)]
    too_new = sum(each.metadata.first_time > since for each in unread)
    unread = [each for each in unread if each.metadata.first_time <= since]
    schedules = health.dataset_schedules(view, (each.name for each in unread))
    written = {d.name: d for d in unread if d.name in schedules}
    written = {name: d for name, d in written.items() if not schedules[name].has_stopped(latest)}
    uses = {name: _uses(name, reads) for name, reads in past.last_reads(written).items()}
    last_read = {name: own[-1].stamp.time for name, own in uses.items() if own}
    unused = written.keys() - {name for name, time in last_read.items() if time >= since}
    unused -= {*_read_without_runs(past, unused)}
    unused -= {*_due_to_be_read(past, {name: uses.get(name, []) for name in unused}, latest)}
    periods = periods_of(logged := listings.logged_use(view))
    read = {
        n for n, use in logged.items() if not use.is_dropped and periods[n.namespace][0] <= since
    }
    columns = unused_columns(past, unseen := Unseen(past), read - unused, since)
    doubts = unseen.doubts_of_readers(unused)
    doubts += unseen.doubts_of_events([DatasetName(e.namespace, e.name) for e in columns])
    unused -= {(each.dataset.namespace, each.dataset.name) for each in doubts if each.dataset}
    jobs = _only_writing(past, unused, since)
    tables = [
        UnusedTable(
            *(table.key, *name, None),
            owners=sorted(table.annotations.owners),
            last_written=format_time(schedules[name].last),
            last_read=format_optional_time(last_read.get(name)),
            jobs=[JobReference(*job) for job in sorted(jobs[name])],
        )
        for name, table in written.items()
        if name in unused
    ]
    stopped = list(_stopped(past, latest))
    # Any table may have a reader that a graph which is not whole does not show.
    is_sure = all(each.dataset for each in doubts)
    idle = not_viewed(view)
    judged = judgement(
        is_sure and bool(tables or stopped or columns or idle), doubts, truncated=False
    )
    return Unused(
        format_time(since), tables, stopped, columns, histories(periods), too_new, idle, **judged
    )


def _is_shown(table: Dataset) -> bool:
    """Tell whether it is for people, whose reads make no events."""
    is_read = table.dashboard_keys or any(table.annotations.reads.values())
    return bool(is_read) or AUDIT_SCHEMA in table.name.name.lower()


def _uses(name: DatasetName, reads: list[Statement]) -> list[Statement]:
    """Neither a test nor a job that only adds to the table itself uses it."""
    return [s for s in reads if name in s.reads and not (is_test(s) or s.writes == {name})]


def _due_to_be_read(
    past: Past, uses: dict[DatasetName, list[Statement]], latest: int
) -> Iterator[DatasetName]:
    """A job may run only once a quarter, under a new name each time, or be a person's query."""
    names = {each.job for own in uses.values() for each in own if each.job}
    jobs = read_summaries(past.view, jobs=names).jobs
    runs = health.run_times(past.view, names)
    for table, own in uses.items():
        standing = (each for each in own if each.job in jobs and not jobs[each.job].deleted)
        for reads in map_reduce(standing, lambda each: each.shared_job).values():
            times = {each.stamp.time for each in reads}
            for job in (each.job for each in reads if each.job):
                times.update(runs.get(job, ()), (use.last for use in jobs[job].uses))
            last = reads[-1].stamp.time
            if is_to_come_again(sorted(t for t in times if t <= last)[-RUNS_COMPARED:], latest):
                yield table


def _read_without_runs(past: Past, tables: set[DatasetName]) -> Iterator[DatasetName]:
    """A view reads its tables when it is read. Loaded lineage and routines have no runs."""
    view = past.view
    edges = table_edges(view, map(view.ids.dataset, tables), "downstream")
    edges = [edge for edge in edges if edge.source != edge.target]
    views = views_among(past, {edge.target for edge in edges})
    jobs = brief_jobs(view, {edge.job for edge in edges if edge.job}, only=[])
    for edge in edges:
        is_standing = edge.target in views or (edge.summary and edge.summary.outlasts_drops)
        if is_standing or not (edge.job in jobs and jobs[edge.job].summary.latest_run):
            yield edge.source


def _only_writing(
    past: Past, unused: set[DatasetName], since: int
) -> dict[DatasetName, set[JobName]]:
    """Return each table's last writers, if they have written only unused tables since then."""
    # Most have one writer, which has written only unused tables, and need no look at its runs.
    sole = health.sole_writers(past.view, unused)
    found, others = defaultdict(set, {name: {sole[name]} for name in sole}), unused - sole.keys()
    writers = {job for users in past.users(others).values() for job in users.writers}
    recent = past.of_jobs(writers, Period(), RUNS_COMPARED)
    idle = {job for job in writers if all(run.writes <= unused for run in recent[job])}
    # A job may write each of its tables in a run of its own, and some of them seldom.
    outputs = {node.full_name for node in lookup.datasets_of_jobs(past.view, idle)[1]}
    of_used = past.of_datasets(outputs - unused, Period(since=since), RUNS_COMPARED)
    idle -= {each.job for writes in of_used.values() for each in writes}
    for name, writes in past.of_datasets(others, Period(), RUNS_COMPARED).items():
        found[name] |= idle.intersection({each.shared_job: each.job for each in writes}.values())
    return found


def _stopped(past: Past, latest: int) -> Iterator[StoppedJob]:
    """dbt's tests and statements have other names in each of its modes."""
    stopped = stopped_jobs(past, None, latest)
    jobs = brief_jobs(past.view, stopped, only=[OWNERSHIP, JOB_TYPE])
    for name in sorted(jobs, key=lambda name: (-stopped[name], name)):
        if dbt_kind_of(jobs[name].facets) not in ("TEST", "SQL"):
            yield StoppedJob(*name, list(jobs[name].labels.owners), format_time(stopped[name]))
