"""What the graph has of a dbt project, from `dbt-ol` or from `load`."""

from lineage_backend.core.pages import Page
from lineage_backend.core.times import DAY, format_time
from lineage_backend.model.statements import Statement
from lineage_backend.naming.names import JobName
from lineage_backend.openlineage.facets import (
    DBT_INVOCATION,
    DBT_PROJECT,
    JOB_TYPE,
    dbt_kind_of,
)
from lineage_backend.store.catalog import listings
from lineage_backend.store.connection.generations import View
from lineage_backend.store.history import statements
from lineage_backend.store.history.past import Past, Period
from lineage_backend_client.replies.common import FullName, JobReference
from lineage_backend_client.replies.sql import DbtJob, DbtLoad, DbtProject
from .jobs import brief_jobs
from .runs import brief_runs

_ALL = Page(2**31 - 1)
_RUNS_LOOKED_AT = 30


def dbt_project(view: View, project: str, invocation: str | None, ended: int | None) -> DbtProject:
    """Every one of its jobs has the project's name between two dots."""
    names = (
        JobName(*each[:2])
        for each in listings.find_jobs(view, listings.JobFilter(f".{project}."), _ALL)[0]
    )
    jobs = brief_jobs(view, names, only=[JOB_TYPE, DBT_PROJECT])
    kinds = {name: kind for name, job in sorted(jobs.items()) if (kind := dbt_kind_of(job.facets))}
    built = {each.job: each.writes for each in statements.latest_settled(view, kinds)}
    runs = _runs_of(view, list(kinds), invocation, ended) if invocation and ended else {}
    found = DbtProject([], [])
    for name, kind in kinds.items():
        summary, saved = jobs[name].summary, jobs[name].facets[DBT_PROJECT]
        time, outputs = format_time(summary.latest_time), sorted(built.get(name, ()))
        if saved is not None:
            found.loads.append(DbtLoad(JobReference(*name), time, saved))
        else:
            tables = [FullName(*each) for each in outputs]
            found.jobs.append(DbtJob(*name, kind, tables, summary.runs, time, runs.get(name)))
    return found


def _runs_of(view: View, jobs: list[JobName], invocation: str, ended: int) -> dict[JobName, str]:
    """The run that ended nearest to the invocation is its run, if any is."""

    def nearest(runs: list[Statement]) -> Statement:
        return min(runs, key=lambda each: (each.state is None, abs(each.stamp.time - ended)))

    near = Past(view).of_jobs(jobs, Period(ended + DAY // 24, ended - DAY), _RUNS_LOOKED_AT)
    runs = brief_runs(view, [nearest(each) for each in near.values()], [DBT_INVOCATION])
    return {
        run.statement.job: run.statement.stamp.run_id
        for run in runs
        if run.statement.job and run.facets[DBT_INVOCATION] == invocation
    }
