"""Marquez's three graphs: of jobs and datasets, of columns, and of runs."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from flask import Response
from flask_smorest import Blueprint

from lineage_backend.api.marquez import lineage_schemas as schemas
from lineage_backend.api.marquez.dataset_schemas import CatalogDatasetSchema
from lineage_backend.api.marquez.jobs import CatalogJobSchema
from lineage_backend.api.marquez.paths import PREFIX
from lineage_backend.api.marquez.shapes import dumped, sorted_reply
from lineage_backend.api.service import service
from lineage_backend.catalog.node_ids import node_id
from lineage_backend.lineage.column_graph import ColumnGraph, ColumnQuery, column_graph
from lineage_backend.lineage.job_graph import JobGraph, job_graph
from lineage_backend.lineage.run_graph import upstream_runs

blueprint = Blueprint("Catalog lineage", __name__, url_prefix=PREFIX, description="Catalog.")

# Type and data, by node id.
_Nodes = dict[str, tuple[str, object]]


@blueprint.route("/lineage")
@blueprint.arguments(schemas.NodeArguments, location="query", error_status_code=400)
@blueprint.response(200, schemas.CatalogGraphSchema)
def get_lineage(given: dict[str, Any]) -> Response:
    """Return the jobs within `depth` of a job or a dataset, and their datasets."""
    found = service().ask(job_graph, given["node_id"], given["depth"], service().retention)
    return _job_graph_reply(found)


@blueprint.route("/column-lineage")
@blueprint.arguments(schemas.ColumnArguments, location="query", error_status_code=400)
@blueprint.response(200, schemas.CatalogGraphSchema)
def get_column_lineage(given: dict[str, Any]) -> Response:
    """Return the lineage of a column, or of all columns of a dataset or of a job's outputs."""
    question = ColumnQuery(given.pop("node_id"), **given)
    return _column_graph_reply(service().ask(column_graph, question))


@blueprint.route("/runlineage/upstream")
@blueprint.arguments(schemas.RunArguments, location="query", error_status_code=400)
@blueprint.response(200, schemas.UpstreamRunsSchema)
def get_upstream_runs(given: dict[str, Any]) -> Response:
    """List a run, the runs that made the versions which it read, and so on."""
    runs, truncated = service().ask(upstream_runs, given["run_id"], given["depth"])
    return dumped(schemas.UpstreamRunsSchema, {"runs": runs, "truncated": truncated})


def _job_graph_reply(graph: JobGraph) -> Response:
    dump_dataset = CatalogDatasetSchema(exclude=["column_lineage"]).dump
    dump_job = CatalogJobSchema(exclude=["latest_runs"]).dump
    nodes: _Nodes = {
        node_id("dataset", *d.name): ("DATASET", dump_dataset(d)) for d in graph.datasets
    }
    edges = []
    for job in graph.jobs:
        nodes[node := node_id("job", *job.summary.name)] = "JOB", dump_job(job)
        edges += [(node_id("dataset", *name), node) for name in job.work.inputs]
        edges += [(node, node_id("dataset", *name)) for name in job.work.outputs]
    return _graph_reply(nodes, edges, graph.truncated, inward_from_node=False)


def _column_graph_reply(graph: ColumnGraph) -> Response:
    ids = {
        column: node_id("datasetField", *shown.dataset, shown.name)
        + (f"#{shown.version}" if graph.by_version else "")
        for column, shown in graph.shown.items()
    }
    dump, nodes, edges = schemas.ColumnDataSchema().dump, _Nodes(), []
    for column, shown in graph.shown.items():
        sources = sorted(graph.inputs.get(column, set()) & ids.keys(), key=ids.__getitem__)
        inputs = [graph.shown[s]._replace(transformation=shown.transformation) for s in sources]
        nodes[ids[column]] = "DATASET_FIELD", dump(shown._asdict() | {"inputs": inputs})
        edges += [(ids[source], ids[column]) for source in sources]
    return _graph_reply(nodes, edges, graph.truncated, inward_from_node=True)


def _graph_reply(
    nodes: _Nodes, edges: Iterable[tuple[str, str]], truncated: bool, *, inward_from_node: bool
) -> Response:
    """Between columns, Marquez gives each of `inEdges` the node itself as its origin."""
    inward, outward = defaultdict(list), defaultdict(list)
    for source, target in sorted(edges):
        edge = {"origin": source, "destination": target}
        outward[source].append(edge)
        inward[target].append(
            {"origin": target, "destination": source} if inward_from_node else edge
        )
    graph = [
        {"id": node, "type": kind, "data": data, "inEdges": inward[node], "outEdges": outward[node]}
        for node, (kind, data) in sorted(nodes.items())
    ]
    return sorted_reply({"graph": graph, "truncated": truncated})
