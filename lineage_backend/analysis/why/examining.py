"""Reads the recent past of some datasets, and finds their symptoms."""

from collections.abc import Collection, Iterator

from lineage_backend.core.times import END_OF_TIME, now
from lineage_backend.lineage.graph import Graph
from lineage_backend.model.checks import RUNS_OF_A_LONG_FAULT, CheckLogs, faults
from lineage_backend.model.datasets import is_passed_through
from lineage_backend.model.edges import Retirement
from lineage_backend.model.row_counts import is_erratic
from lineage_backend.model.schedules import schedule_of
from lineage_backend.model.statements import Statement
from lineage_backend.naming.names import DatasetName, JobName
from lineage_backend.store.connection.generations import View
from lineage_backend.store.events import event_log
from lineage_backend.store.history.health import (
    RUNS_COMPARED,
    last_batch_writes,
    with_earlier_writes,
)
from lineage_backend.store.history.past import Past, Period
from ..dormancy import views_among
from ..health.quality import given_up_among, kept_logs, logs_of, results_by_check
from ..observations import observations, reported_by
from . import data_faults, run_faults, timing_faults
from .screening import fill_calm, unread_failure
from .symptoms import RecentPast, ReferenceTimes, Symptom, by_shared_job


def reference_times(view: View, until: int) -> ReferenceTimes:
    """`since` is left at the latest event."""
    wall = min(now(), until)
    latest = event_log.latest_time(view.runner, before=wall + 1)
    latest = wall if latest is None else latest
    return ReferenceTimes(wall, latest, latest, view.retention.silent_before(wall))


def recent_pasts(
    past: Past,
    graph: Graph,
    keys: Collection[str],
    period: Period,
    times: ReferenceTimes | None = None,
    erratic: int = 0,
) -> dict[str, RecentPast]:
    """`graph` has their inputs and readers. With `times`, those of today are screened first."""
    nodes = {node.key: node for node in graph.nodes}
    found = {key: RecentPast(node) for key, node in nodes.items() if key in keys}
    edges = [edge for edge in graph.edges if edge.source != edge.target]
    inputs = {edge.source for edge in edges if edge.target in found}
    written = last_batch_writes(past.view, inputs, period.until)
    for edge in edges:
        if edge.source in found:
            found[edge.source].read_at.append(edge.details.last_seen)
        if edge.target in found:
            found[edge.target].inputs[nodes[edge.source]] = written.get(edge.source)
    is_today = period.until == END_OF_TIME
    calm = fill_calm(past, found, times, erratic) if times and is_today else ()
    if others := {each.name: each for key, each in found.items() if key not in calm}:
        _fill_from_runs(past, others, period)
    given_up = given_up_among(past, (s for d in found.values() for _, s in d.checks), period.until)
    for dataset in found.values():
        dataset.checks = [each for each in dataset.checks if each[1] not in given_up]
    # The runs that their findings will name are read together.
    past.with_stamps(run for each in found.values() for run in data_faults.runs_named(each))
    return found


def _fill_from_runs(past: Past, datasets: dict[DatasetName, RecentPast], period: Period) -> None:
    seen, users = observations(past, datasets, period, RUNS_COMPARED), past.users(datasets)
    writers = {job for each in users.values() for job in each.writers}
    recent, today = runs_of_jobs(past, writers, period), past.summaries(datasets)
    views = views_among(past, datasets)
    for name, dataset in datasets.items():
        own, known = sorted(users[name].writers), today.get(name)
        dataset.seen, dataset.is_view = seen[name], name in views
        runs = {run.stamp: run for job in own for run in recent.get(job, ())}
        failed_at = unread_failure(known, runs.values()) if known else None
        if failed_at is not None and failed_at <= period.until:
            earlier = runs_of_jobs(past, own, Period(failed_at)).values()
            runs |= {run.stamp: run for listed in earlier for run in listed}
        dataset.runs = by_shared_job(runs.values())
        dataset.has_writers, dataset.has_runs = bool(own), any(dataset.runs)
        if known and known.metadata:
            dataset.is_passed_through = is_passed_through(known.metadata, known.lifecycle)
    longer = {
        name: jobs
        for name, dataset in datasets.items()
        if (jobs := _with_long_fault(dataset, kept_logs(past, name, period.until)))
    }
    for name, more in reported_by(past, longer, period, RUNS_OF_A_LONG_FAULT).items():
        by_stamp = {each.statement.stamp: each for each in (*datasets[name].seen, *more)}
        datasets[name].seen = [by_stamp[stamp] for stamp in sorted(by_stamp)]
    times = {
        d.node.key: [w.stamp.time for w in d.writes[-RUNS_COMPARED:]] for d in datasets.values()
    }
    times = with_earlier_writes(past.view, times, period.until)
    for dataset in datasets.values():
        dataset.write_times, writes = times[dataset.node.key], dataset.writes
        is_batch = writes and not writes[-1].streaming and dataset.has_runs
        dataset.schedule = schedule_of(dataset.write_times) if is_batch else None
        counts = ([each.rows or 0 for each in own] for own in data_faults.counted_runs(dataset))
        dataset.erratic = sum(map(is_erratic, counts))
        dataset.checks = [*faults(*logs_of(past, dataset.name, dataset.seen, period.until))]


def runs_of_jobs(
    past: Past, jobs: Collection[JobName], period: Period
) -> dict[JobName, list[Statement]]:
    """Return the last few of each, leaving out those before a deletion."""
    known = past.jobs(jobs, period.until)
    return {
        job: [each for each in listed if each.state and not deletion.covers(each.stamp)]
        for job, listed in past.of_jobs(known, period, RUNS_COMPARED).items()
        for deletion in [Retirement(job_deleted=known[job].deleted_until)]
    }


def symptoms_of(
    past: Past, dataset: RecentPast, times: ReferenceTimes, erratic: int, *, is_root: bool = False
) -> Iterator[Symptom]:
    yield from data_faults.failed_checks(past, dataset)
    if not (dataset.seen or dataset.runs):
        return
    bad_runs = list(run_faults.bad_runs(dataset, times))
    yield from (*bad_runs, *run_faults.drop(dataset, is_root=is_root))
    yield from data_faults.schema_changes(past, dataset, times)
    yield from data_faults.odd_rows(dataset, times, erratic)
    # A failure explains a delay.
    if not bad_runs and (delay := timing_faults.delay(dataset, times)):
        yield delay._replace(statement=dataset.writes[-1])


def _with_long_fault(dataset: RecentPast, kept: CheckLogs) -> set[JobName | None]:
    """Return the jobs that find it empty, or whose check has no pass among the runs that are read.

    A check needs its runs only in the past, and only if the table has not `kept` it as it was then.
    """
    if len(dataset.seen) < RUNS_COMPARED:
        return set()
    empty = (seen for seen in data_faults.counted_runs(dataset) if not seen[-1].rows)
    jobs = {each.statement.job for seen in empty for each in seen}
    for name, results in results_by_check(dataset.seen).items():
        if name not in kept and results[-1].check.outcome != "passed":
            passed = {e.seen.statement.job for e in results if e.check.outcome == "passed"}
            jobs |= {each.seen.statement.job for each in results} - passed
    return jobs
