"""Jobs, and the runs of one."""

from typing import Any

from flask import Response
from flask_smorest import Blueprint
from marshmallow import fields, validate

from lineage_backend.api.arguments import Instant
from lineage_backend.api.marquez.paths import PREFIX
from lineage_backend.api.marquez.run_schemas import STATES, RunSchema
from lineage_backend.api.marquez.shapes import (
    CamelCase,
    NameSchema,
    OwnerSchema,
    PageArguments,
    always,
    dumped,
    many,
    maybe,
    texts,
)
from lineage_backend.api.service import service
from lineage_backend.catalog import jobs
from lineage_backend.catalog.jobs import Job
from lineage_backend.core.times import now
from lineage_backend.openlineage.deletions import job_deletion
from lineage_backend.openlineage.parse import parse_value
from lineage_backend.store.catalog import Page
from lineage_backend.store.ids import stable_uuid

blueprint = Blueprint("Jobs", __name__, url_prefix=PREFIX, description="Catalog.")

_JOB = "/namespaces/<name:namespace>/jobs/<name:job>"
_OUR_STATES = {theirs: ours for ours, theirs in STATES.items()} | {"NEW": "NEW", "OTHER": "OTHER"}


def _type(job: Job) -> str:
    given = job.about.processing_type
    return "STREAM" if given == "STREAMING" else "SERVICE" if given == "SERVICE" else "BATCH"


def _simple_name(job: Job) -> str:
    name = job.summary.name.name
    return name.removeprefix(f"{job.parent.name}.") if job.parent else name


class JobListArguments(PageArguments):
    last_run_states = fields.List(
        fields.String(validate=validate.OneOf(_OUR_STATES)), load_default=list
    )


class CatalogJobSchema(CamelCase):
    id = always(fields.Nested(NameSchema), "summary.name")
    type = always(fields.String(validate=validate.OneOf(["BATCH", "STREAM", "SERVICE"])), _type)
    namespace = always(fields.String(), "summary.name.namespace")
    name = always(fields.String(), "summary.name.name")
    simple_name = always(fields.String(), _simple_name)
    parent_job_name = maybe(fields.String(), "parent.name")
    parent_job_uuid = maybe(fields.UUID(), lambda job: job.parent and stable_uuid(*job.parent))
    created_at = always(Instant(), "summary.first_time")
    updated_at = always(Instant(), "summary.latest_time")
    inputs = always(many(NameSchema), "work.inputs")
    outputs = always(many(NameSchema), "work.outputs")
    location = maybe(fields.String(), "about.location")
    description = maybe(fields.String(), "about.text")
    latest_run = maybe(fields.Nested(RunSchema))
    latest_runs = always(many(RunSchema))
    facets = always(fields.Dict(), "about.facets")
    current_version = maybe(fields.UUID(), "work.version")
    labels = always(texts(), lambda _: [])
    tags = always(texts(), "about.tags")

    owners = always(many(OwnerSchema), "about.owners")
    sql = maybe(fields.String(), "about.sql")


class JobPageSchema(CamelCase):
    jobs = always(many(CatalogJobSchema), "items")
    total_count = always(fields.Integer(), "total")


class RunPageSchema(CamelCase):
    runs = always(many(RunSchema), "items")
    total_count = always(fields.Integer(), "total")


@blueprint.route("/jobs")
@blueprint.route("/namespaces/<name:namespace>/jobs")
@blueprint.arguments(JobListArguments, location="query", error_status_code=400)
@blueprint.response(200, JobPageSchema)
def list_jobs(arguments: dict[str, Any], namespace: str | None = None) -> Response:
    """List the jobs that are not deleted, the last to report first."""
    states = [_OUR_STATES[state] for state in arguments.pop("last_run_states")]
    found = service().ask(jobs.jobs_in, namespace, states, Page(**arguments), service().retention)
    return dumped(JobPageSchema, found)


@blueprint.route(_JOB)
@blueprint.response(200, CatalogJobSchema)
def get_job(namespace: str, job: str) -> Response:
    """Describe a job, with what it reads and writes today."""
    found = service().ask(jobs.job_named, namespace, job, service().retention)
    return dumped(CatalogJobSchema, found)


@blueprint.route(_JOB, methods=["DELETE"])
@blueprint.response(200, CatalogJobSchema)
def delete_job(namespace: str, job: str) -> Response:
    """Retire what a job has stated so far, and return it as it was. A later run brings it back."""
    found = service().ask(jobs.job_named, namespace, job, service().retention)
    service().store(parse_value(job_deletion(found.summary.name, now())))
    return dumped(CatalogJobSchema, found)


@blueprint.route(f"{_JOB}/runs")
@blueprint.arguments(PageArguments, location="query", error_status_code=400)
@blueprint.response(200, RunPageSchema)
def list_runs(page: dict[str, int], namespace: str, job: str) -> Response:
    """List a job's runs, the latest first."""
    found = service().ask(jobs.runs_of, namespace, job, Page(**page), service().retention)
    return dumped(RunPageSchema, found)
