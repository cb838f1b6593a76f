"""Jobs and runs."""

from typing import Any, get_args

from marshmallow import Schema, fields, validate

from lineage_backend.analysis.jobs import job_details, jobs_matching, run_details
from lineage_backend.core.pages import Page, Sorting
from lineage_backend.store.catalog.listings import JobFilter
from lineage_backend_client.replies.common import RunState
from lineage_backend_client.replies.jobs import JobDetails, JobList, JobSort, RunDetails
from ..arguments import ListArguments, described, filled_text, flag, sort_field
from ..routes import Routes
from ..service import service

routes = Routes("Jobs and runs", "docs/guides/jobs.md", "/api/v1/graph", warns=True)


class JobListArguments(ListArguments):
    q = fields.String(
        load_default="", metadata=described("Parts of the name, with spaces between.")
    )
    namespace = filled_text("Only the jobs of this namespace.")
    owner = filled_text("One of its owners.")
    state = fields.String(load_default=None, validate=validate.OneOf(get_args(RunState)))
    sort = sort_field(JobSort)
    descending = flag("Reverses `sort`.")


class JobArguments(ListArguments):
    find = filled_text("A job's name, or a unique end of it.", required=True)
    namespace = filled_text("Needed only if several namespaces have the name.")


class RunArguments(Schema):
    run_id = filled_text("OpenLineage's `runId`.", required=True)


@routes.endpoint("/jobs", query=JobListArguments)
def find_jobs(
    q: str, sort: JobSort | None, descending: bool, limit: int, offset: int, **wanted: Any
) -> JobList:
    """List jobs, by default the last to report first."""
    page, sorting = Page(limit, offset), Sorting(sort, descending)
    return service().ask(jobs_matching, JobFilter(q, **wanted), page, sorting)


@routes.endpoint("/job", query=JobArguments)
def describe_job(find: str, namespace: str | None = None, **page: int) -> JobDetails:
    """Give a job's SQL, inputs and outputs, a page of its runs, and its parents and children."""
    return service().ask(job_details, find, namespace, Page(**page))


@routes.endpoint("/run", query=RunArguments)
def describe_run(run_id: str) -> RunDetails:
    """Give a run's error and SQL, the versions that it read and wrote, and the runs around it."""
    return service().ask(run_details, run_id)
