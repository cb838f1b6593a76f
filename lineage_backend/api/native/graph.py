"""The graph, for REST clients."""

from typing import Any

from flask import Response
from flask_smorest import Blueprint
from msgspec import Struct
from msgspec.structs import asdict

from lineage_backend.api import arguments as schemas
from lineage_backend.api.replies import job_reply, json_reply, timed_job_reply
from lineage_backend.api.service import service
from lineage_backend.catalog.dataset_detail import detail_of
from lineage_backend.catalog.lookup import DatasetReference
from lineage_backend.core.times import format_time
from lineage_backend.lineage.graph import Graph, LineageQuery, lineage_of

blueprint = Blueprint(
    "Graph", __name__, url_prefix="/api/v1/graph", description="Table and column lineage."
)


@blueprint.route("/lineage")
@blueprint.arguments(schemas.LineageArguments(), location="query", error_status_code=400)
@blueprint.response(200, schemas.GraphSchema)
def get_lineage(arguments: dict[str, Any]) -> Response:
    """Walk upstream and downstream from a dataset or a column."""
    graph = walk_from(reference_in(arguments), arguments)
    return json_reply(graph_reply(graph, arguments["include_retired"]))


@blueprint.route("/dataset")
@blueprint.arguments(schemas.DatasetArguments, location="query", error_status_code=400)
@blueprint.response(200, schemas.DatasetSchema)
def get_dataset(arguments: dict[str, Any]) -> Response:
    """List a dataset's columns, and the jobs that have read or written it."""
    detail = service().ask(detail_of, DatasetReference(**arguments))
    jobs = {
        "readers": [timed_job_reply(job) for job in detail.readers],
        "writers": [timed_job_reply(job) for job in detail.writers],
    }
    return json_reply(detail._asdict() | jobs)


def reference_in(arguments: dict[str, Any]) -> DatasetReference:
    return DatasetReference(*map(arguments.get, DatasetReference._fields))


def walk_from(root: DatasetReference, arguments: dict[str, Any]) -> Graph:
    question, retention = question_about(root, arguments), service().retention
    return service().reader.read(
        lambda view: lineage_of(view, question, retention), lambda graph: graph.live
    )


def question_about(root: DatasetReference, arguments: dict[str, Any]) -> LineageQuery:
    """What a route takes no argument for stays at its default."""
    return LineageQuery(
        root, **{f: arguments[f] for f in LineageQuery._fields[1:] if f in arguments}
    )


class _EdgeReply(Struct, omit_defaults=True, gc=False):
    source: str
    target: str
    jobs: list[dict[str, object]]
    origins: list[str]
    via: list[str]
    last_seen: str
    indirect: bool | None = None
    retired: bool | None = None


def graph_reply(graph: Graph, marks_retired: bool = False) -> dict[str, object]:
    root = graph.nodes[0]
    shown = {
        each: (
            [job_reply(job) for job in each.jobs],
            each.origins,
            each.via,
            format_time(each.last_seen),
            None if root.column is None else each.indirect,
            each.retired if marks_retired else None,
        )
        for each in {edge.evidence for edge in graph.edges}
    }
    return {
        "root": root.key,
        "nodes": [{"id": node.key, **asdict(node)} for node in graph.nodes],
        "edges": [_EdgeReply(e.source, e.target, *shown[e.evidence]) for e in graph.edges],
        "truncated": graph.truncated,
    }
