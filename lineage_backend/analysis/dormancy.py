"""Jobs that have stopped. Time counts to the latest event, so an outage stops none."""

from collections.abc import Iterable

from lineage_backend.model.statements import Pair
from lineage_backend.naming.names import JobName
from lineage_backend.store import health
from lineage_backend.store.generations import View
from lineage_backend.store.past import Past, Period
from lineage_backend.store.summaries import read_summaries


def stopped_jobs(view: View, jobs: Iterable[JobName], latest: int) -> dict[JobName, int]:
    """Return each with the time of its last run. One that runs under another name is left out."""
    schedules = health.job_schedules(view, jobs)
    stopped = {job: each.last for job, each in schedules.items() if each.has_stopped(latest)}
    last_runs = Past(view).of_jobs(stopped, Period(), 1)
    pairs = {
        job: [Pair(run.shared_job, name) for run in runs for name in run.writes]
        for job, runs in last_runs.items()
    }
    known = read_summaries(view, pairs=[p for listed in pairs.values() for p in listed]).pairs
    renamed = {job for job in pairs if any(p in known and known[p].job != job for p in pairs[job])}
    return {job: time for job, time in stopped.items() if job not in renamed}
