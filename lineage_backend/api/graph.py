"""The graph, for REST clients."""

from typing import Any

from flask import Response
from flask_smorest import Blueprint

from lineage_backend.api import graph_schemas as schemas
from lineage_backend.api.replies import job_reply, json_reply, timed_job_reply
from lineage_backend.api.service import service
from lineage_backend.events.times import format_time
from lineage_backend.queries.dataset import detail_of
from lineage_backend.queries.lineage import Edge, Graph, Node, Question, lineage_of
from lineage_backend.queries.lookup import Reference

blueprint = Blueprint(
    "Graph", __name__, url_prefix="/api/v1/graph", description="Table and column lineage."
)


@blueprint.route("/lineage")
@blueprint.arguments(schemas.LineageArguments, location="query", error_status_code=400)
@blueprint.response(200, schemas.GraphSchema)
def get_lineage(arguments: dict[str, Any]) -> Response:
    """Walk upstream and downstream from a dataset or a column."""
    root = Reference(*map(arguments.get, Reference._fields))
    return json_reply(_graph_reply(walk_from(root, arguments)))


@blueprint.route("/dataset")
@blueprint.arguments(schemas.DatasetArguments, location="query", error_status_code=400)
@blueprint.response(200, schemas.DatasetSchema)
def get_dataset(arguments: dict[str, Any]) -> Response:
    """List a dataset's columns, and the jobs that have read or written it."""
    detail = service().ask(detail_of, Reference(**arguments))
    jobs = {
        "readers": [timed_job_reply(job) for job in detail.readers],
        "writers": [timed_job_reply(job) for job in detail.writers],
    }
    return json_reply(detail._asdict() | jobs)


def walk_from(root: Reference, arguments: dict[str, Any]) -> Graph:
    return service().ask(lineage_of, question_about(root, arguments), service().horizons)


def question_about(root: Reference, arguments: dict[str, Any]) -> Question:
    """Return the question that `WalkArguments` have loaded."""
    return Question(root, *(arguments[field] for field in Question._fields[1:]))


def _graph_reply(graph: Graph) -> dict[str, object]:
    root = graph.nodes[0]
    return {
        "root": root.key,
        "nodes": [_node_reply(node) for node in graph.nodes],
        "edges": [_edge_reply(edge, root.column is not None) for edge in graph.edges],
        "truncated": graph.truncated,
    }


def _node_reply(node: Node) -> dict[str, object]:
    return {
        "id": node.key,
        "key": node.key,
        "namespace": node.namespace,
        "name": node.name,
        "column": node.column,
        "upstream_level": node.levels.get("upstream"),
        "downstream_level": node.levels.get("downstream"),
        "deleted": node.deleted,
    }


def _edge_reply(edge: Edge, between_columns: bool) -> dict[str, object]:
    reply: dict[str, object] = {
        "source": edge.source,
        "target": edge.target,
        "jobs": [job_reply(job) for job in edge.jobs],
        "origins": edge.origins,
        "via": edge.via,
        "last_seen": format_time(edge.last_seen),
    }
    if between_columns:
        reply["indirect"] = edge.indirect
    return reply
