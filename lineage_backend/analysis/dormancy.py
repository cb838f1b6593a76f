"""Jobs that have stopped. Time counts to the latest event, so an outage stops none."""

from collections.abc import Collection, Iterable

from lineage_backend.model.schedules import LEAST_REST
from lineage_backend.model.statements import Pair
from lineage_backend.naming.names import DatasetName, JobName
from lineage_backend.store.graph.summaries import read_summaries
from lineage_backend.store.history import health
from lineage_backend.store.history.past import Past, Period


def stopped_jobs(past: Past, jobs: Iterable[JobName] | None, latest: int) -> dict[JobName, int]:
    """Return each with the time of its last run. None stands for every job.

    One that runs under another name is left out, and so is one that only defines views or routines.
    """
    view = past.view
    schedules = health.schedules_of_resting_jobs(view, jobs, latest - LEAST_REST)
    stopped = {job: each.last for job, each in schedules.items() if each.has_stopped(latest)}
    last_runs = past.of_jobs(stopped, Period(), 1)
    pairs = {
        job: [Pair(run.shared_job, name) for run in runs for name in run.writes]
        for job, runs in last_runs.items()
    }
    known = read_summaries(view, pairs=[p for listed in pairs.values() for p in listed]).pairs
    renamed = {job for job in pairs if any(p in known and known[p].job != job for p in pairs[job])}
    views = views_among(past, {pair.output for listed in pairs.values() for pair in listed})
    of_views = {job for job in pairs if pairs[job] and all(p.output in views for p in pairs[job])}
    of_routines = {job for job, runs in last_runs.items() if any(each.routines for each in runs)}
    left_out = renamed | of_views | of_routines
    return {job: time for job, time in stopped.items() if job not in left_out}


def views_among(past: Past, tables: Collection[DatasetName]) -> set[DatasetName]:
    """A view needs no run to stay in use. One that is dropped is left out."""
    return {
        name
        for name, known in past.summaries(tables).items()
        if known.metadata and known.metadata.is_view and not known.lifecycle.deleted
    }
