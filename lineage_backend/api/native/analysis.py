"""The questions that people open lineage for."""

from typing import Any

from flask import Response
from flask_smorest import Blueprint

from lineage_backend.analysis.diff import diff_of
from lineage_backend.analysis.impact import impact_of
from lineage_backend.analysis.overview import overview_of
from lineage_backend.analysis.path import path_between
from lineage_backend.analysis.tags import trace_tag
from lineage_backend.analysis.why.findings import why
from lineage_backend.api.arguments import GraphSchema
from lineage_backend.api.native import answer_schemas as schemas
from lineage_backend.api.native.graph import graph_reply, question_about, reference_in
from lineage_backend.api.replies import json_reply
from lineage_backend.api.service import service
from lineage_backend.catalog.lookup import DatasetReference
from lineage_backend.core.times import now
from lineage_backend.search.matches import datasets_matching
from lineage_backend.store.past import Period

blueprint = Blueprint(
    "Questions", __name__, url_prefix="/api/v1/graph", description="docs/questions.md"
)


@blueprint.route("/impact")
@blueprint.arguments(schemas.ImpactArguments, location="query", error_status_code=400)
@blueprint.response(200, schemas.ImpactSchema)
def get_impact(arguments: dict[str, Any]) -> Response:
    """List the datasets, columns, jobs and dashboards downstream of a dataset or a column."""
    return json_reply(service().ask(impact_of, reference_in(arguments), arguments["limit"]))


@blueprint.route("/why")
@blueprint.arguments(schemas.WhyArguments, location="query", error_status_code=400)
@blueprint.response(200, schemas.ExplanationSchema)
def get_why(arguments: dict[str, Any]) -> Response:
    """List what could explain bad or late data in a dataset, the earliest first."""
    question = question_about(reference_in(arguments), arguments)
    return json_reply(service().ask(why, question, service().retention))


@blueprint.route("/diff")
@blueprint.arguments(schemas.DiffArguments, location="query", error_status_code=400)
@blueprint.response(200, schemas.DiffSchema)
def get_diff(arguments: dict[str, Any]) -> Response:
    """List the edges and columns that were added and removed, with the run that did it."""
    question, end = question_about(reference_in(arguments), arguments), arguments["end"]
    period = Period(now() if end is None else end, since=arguments["start"])
    return json_reply(service().ask(diff_of, question, period, service().retention))


@blueprint.route("/path")
@blueprint.arguments(schemas.PathArguments, location="query", error_status_code=400)
@blueprint.response(200, GraphSchema)
def get_path(arguments: dict[str, Any]) -> Response:
    """Give the nodes and edges of a shortest way, in order. With no way there is no edge."""
    start = DatasetReference(find=arguments["start"], column=arguments.get("from_column"))
    end = DatasetReference(find=arguments["to"], column=arguments.get("to_column"))
    graph = service().ask(path_between, question_about(start, arguments), end, service().retention)
    return json_reply(graph_reply(graph, arguments["include_retired"]))


@blueprint.route("/tagged")
@blueprint.arguments(schemas.TaggedArguments, location="query", error_status_code=400)
@blueprint.response(200, schemas.TaggedSchema)
def get_tagged(arguments: dict[str, Any]) -> Response:
    """List the columns with a tag, and those that their values reach unmasked."""
    return json_reply(service().ask_entries(trace_tag, **arguments))


@blueprint.route("/overview")
@blueprint.arguments(schemas.OverviewArguments, location="query", error_status_code=400)
@blueprint.response(200, schemas.OverviewSchema)
def get_overview(arguments: dict[str, Any]) -> Response:
    """Give a dataset's schema, its latest versions and runs, and their SQL."""
    return json_reply(service().ask(overview_of, reference_in(arguments), arguments["as_of"]))


@blueprint.route("/search")
@blueprint.arguments(
    schemas.MatchArguments, location="query", as_kwargs=True, error_status_code=400
)
@blueprint.response(200, schemas.MatchesSchema)
def get_matches(q: str, limit: int, include_deleted: bool) -> Response:
    """Find datasets by their names, columns, descriptions and tags. A match may be a column."""
    found = service().ask_entries(datasets_matching, q, limit, include_deleted, service().retention)
    return json_reply({"datasets": found})
