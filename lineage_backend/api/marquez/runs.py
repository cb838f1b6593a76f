"""Runs by their id, their children, and those that have not ended."""

from typing import Any

from flask import Response
from flask_smorest import Blueprint
from marshmallow import fields

from lineage_backend.api.arguments import about
from lineage_backend.api.marquez.paths import PREFIX
from lineage_backend.api.marquez.run_schemas import RunSchema
from lineage_backend.api.marquez.shapes import CamelCase, PageArguments, Word, always, dumped, many
from lineage_backend.api.service import service
from lineage_backend.catalog import runs
from lineage_backend.store.catalog import Page

blueprint = Blueprint("Runs", __name__, url_prefix=f"{PREFIX}/jobs/runs", description="Catalog.")


class FacetsArguments(CamelCase):
    type = Word("run", "job", required=True)


class UnfinishedArguments(PageArguments):
    silent = fields.Boolean(load_default=False, metadata=about("Only those that are silent."))


class FacetsSchema(CamelCase):
    run_id = always(fields.String())
    facets = always(fields.Dict())


class RunListSchema(CamelCase):
    runs = always(many(RunSchema), lambda listed: listed)


@blueprint.route("/<name:run_id>")
@blueprint.response(200, RunSchema)
def get_run(run_id: str) -> Response:
    """Describe a run."""
    return dumped(RunSchema, service().ask(runs.run_with_id, run_id, service().retention))


@blueprint.route("/<name:run_id>/facets")
@blueprint.arguments(FacetsArguments, location="query", error_status_code=400)
@blueprint.response(200, FacetsSchema)
def get_facets(arguments: dict[str, Any], run_id: str) -> Response:
    """Return the latest facets that a run's events gave the run, or its job."""
    found = service().ask(runs.facets_of, run_id, of_job=arguments["type"] == "job")
    return dumped(FacetsSchema, {"run_id": run_id.lower(), "facets": found.facets})


@blueprint.route("/<name:run_id>/children")
@blueprint.arguments(PageArguments, location="query", error_status_code=400)
@blueprint.response(200, RunListSchema)
def list_children(page: dict[str, int], run_id: str) -> Response:
    """List the runs that name this one as their parent, the earliest first."""
    found = service().ask(runs.children_of, run_id, Page(**page), service().retention)
    return dumped(RunListSchema, found)


@blueprint.route("")
@blueprint.arguments(UnfinishedArguments, location="query", as_kwargs=True, error_status_code=400)
@blueprint.response(200, RunListSchema)
def list_unfinished(silent: bool, **page: int) -> Response:
    """List the runs that have not ended, the last to be heard from first."""
    found = service().ask(runs.unfinished, Page(**page), service().retention, only_silent=silent)
    return dumped(RunListSchema, found)
