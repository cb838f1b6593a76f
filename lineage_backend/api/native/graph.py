"""The graph, for REST clients."""

from collections.abc import Iterable
from typing import Any

from msgspec.structs import astuple, replace

from lineage_backend.analysis.filters import filters_in
from lineage_backend.analysis.jobs import end_jobs, parents_of
from lineage_backend.catalog.datasets import usage_of
from lineage_backend.core.times import format_optional_time, format_time
from lineage_backend.lineage.graph import Graph, GraphEdge
from lineage_backend.lineage.neighbours import neighbours_in
from lineage_backend.naming.names import JobName
from lineage_backend.store.catalog.lookup import JobStatus
from lineage_backend_client.replies.graph import (
    DatasetReply,
    EdgeReply,
    GraphReply,
    JobReply,
    NodeReply,
    TimedJob,
)
from ..arguments import DatasetArguments, WalkArguments, filled_text, flag, query_in, reference_in
from ..routes import Routes
from ..service import service

routes = Routes("Graph", "Table and column lineage.", "/api/v1/graph", warns=True)


class LineageArguments(DatasetArguments, WalkArguments):
    column = filled_text("Makes the root one of the dataset's columns.")
    include_jobs = flag("Add the jobs that only read or only write these tables.")
    include_parents = flag("Add the topmost parent of each job's latest run.")
    count_neighbours = flag("Add how many tables feed each table, and are fed by it.")
    include_filters = flag("Add the conditions in each job's latest SQL. Not with `as_of`.")


@routes.endpoint("/lineage", query=LineageArguments)
def get_lineage(
    include_jobs: bool,
    include_parents: bool,
    include_filters: bool,
    count_neighbours: bool,
    **arguments: Any,
) -> GraphReply:
    """Walk upstream and downstream from a dataset or a column."""
    graph = service().lineage(query_in(arguments))
    reply, ask = graph_reply(graph, arguments["include_retired"]), service().ask_as_it_stands
    if include_filters and arguments.get("as_of") is None:
        each_with = zip(reply.edges, ask(filters_in, graph), strict=True)
        reply = replace(reply, edges=[replace(edge, filters=own) for edge, own in each_with])
    if count_neighbours:
        reply = replace(reply, neighbours=ask(neighbours_in, graph, query_in(arguments)))
    if include_jobs:
        reply = replace(reply, end_jobs=ask(end_jobs, graph, arguments.get("as_of")))
    if include_parents:
        jobs = [*(job for edge in reply.edges for job in edge.jobs), *(reply.end_jobs or ())]
        reply = replace(
            reply, parents=ask(parents_of, [JobName(j.namespace, j.name) for j in jobs])
        )
    return reply


@routes.endpoint("/dataset", query=DatasetArguments)
def get_dataset(**arguments: Any) -> DatasetReply:
    """List a dataset's columns, and the jobs that have read or written it."""
    node, columns, *jobs = service().ask(usage_of, reference_in(arguments))
    return DatasetReply(node.key, *node.full_name, columns, *map(timed_jobs, jobs))


def timed_jobs(jobs: Iterable[JobStatus]) -> list[TimedJob]:
    return [TimedJob(j.namespace, j.name, j.state, format_optional_time(j.time)) for j in jobs]


def graph_reply(graph: Graph, marks_retired: bool) -> GraphReply:
    root = graph.nodes[0]
    # The edges into one table mostly share their details, so each is translated once.
    details = {
        each: (
            [JobReply(job.namespace, job.name, job.state) for job in each.jobs],
            each.origins,
            each.via,
            format_time(each.last_seen),
            None if root.column is None else each.indirect,
            each.retired if marks_retired else None,
        )
        for each in {edge.details for edge in graph.edges}
    }
    nodes = [NodeReply(node.key, *astuple(node)) for node in graph.nodes]
    columns = {node.key: node.column for node in graph.nodes} if root.column else {}

    def expression(edge: GraphEdge) -> str | None:
        is_copied = edge.details.expression == "" and not edge.details.indirect
        return columns.get(edge.source) if is_copied else edge.details.expression or None

    edges = [
        EdgeReply(
            edge.source, edge.target, *details[edge.details], expression(edge) if columns else None
        )
        for edge in graph.edges
    ]
    return GraphReply(root.key, nodes, edges, graph.truncated)
