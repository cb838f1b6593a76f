"""The routes of impact, why, diff, path and tags, and those that only the page uses."""

from typing import Any

from marshmallow import Schema, fields

from lineage_backend.analysis import reach
from lineage_backend.analysis.diff import Diff, diff_of
from lineage_backend.analysis.impact import Impact, impact_of
from lineage_backend.analysis.overview import Overview, overview_of
from lineage_backend.analysis.path import path_between
from lineage_backend.analysis.references import NodeReference
from lineage_backend.analysis.tags import Tagged, trace_tag
from lineage_backend.analysis.why import findings
from lineage_backend.analysis.why.findings import Explanation
from lineage_backend.catalog.lookup import DatasetReference
from lineage_backend.client.graph_reply import GraphReply
from lineage_backend.core.times import now
from lineage_backend.search.suggestions import suggestions_for
from lineage_backend.store.past import Period
from ..arguments import (
    DatasetArguments,
    Instant,
    WalkArguments,
    as_of,
    depth_field,
    filled_text,
    flag,
    limit_field,
    query_in,
    reference_in,
    time_field,
)
from ..routes import Routes
from ..service import service
from .graph import graph_reply

routes = Routes("Questions", "docs/guides/analysis.md", "/api/v1/graph")


class ImpactArguments(DatasetArguments):
    column = filled_text("Follow one column, with its indirect uses.")
    limit = limit_field(reach.DEFAULT_LIMIT)


class WhyArguments(DatasetArguments):
    depth = depth_field(0)
    limit = limit_field(findings.DEFAULT_LIMIT)
    as_of = as_of()
    since = time_field("Changes count from then on.")


class DiffArguments(DatasetArguments):
    start = Instant(required=True, data_key="from")
    end = time_field("By default, now.", data_key="to")
    depth = depth_field(1)
    direction = WalkArguments().fields["direction"]


class PathArguments(WalkArguments):
    class Meta:
        exclude = ("direction", "depth")

    start = filled_text("A key, or a name that only one namespace has.", required=True)
    start.data_key = "from"
    to = filled_text("As `from`.", required=True)
    from_column = filled_text("With `to_column`.")
    to_column = filled_text("With `from_column`.")


class TaggedArguments(Schema):
    tag = filled_text("In any letter case.", required=True)
    limit = limit_field(reach.DEFAULT_LIMIT)


class OverviewArguments(DatasetArguments):
    as_of = as_of()


class MatchArguments(Schema):
    q = fields.String(load_default="")
    limit = limit_field(20, most=200)
    include_deleted = flag("Also find deleted datasets.")


@routes.endpoint("/impact", query=ImpactArguments)
def get_impact(limit: int, **root: str) -> Impact:
    """List the datasets, columns, jobs and dashboards downstream of a dataset or a column."""
    return service().ask(impact_of, reference_in(root), limit)


@routes.endpoint("/why", query=WhyArguments)
def get_why(**arguments: Any) -> Explanation:
    """List what could explain bad or late data in a dataset, the earliest first."""
    return service().ask(findings.why, query_in(arguments))


@routes.endpoint("/diff", query=DiffArguments)
def get_diff(start: int, end: int | None, **arguments: Any) -> Diff:
    """List the edges and columns that were added and removed, with the run that did it."""
    period = Period(now() if end is None else end, since=start)
    return service().ask(diff_of, query_in(arguments), period)


@routes.endpoint("/path", query=PathArguments)
def get_path(start: str, to: str, **arguments: Any) -> GraphReply:
    """Give the nodes and edges of a shortest path, in order. With no path there is no edge."""
    query = query_in(arguments, DatasetReference(find=start, column=arguments.get("from_column")))
    end = DatasetReference(find=to, column=arguments.get("to_column"))
    graph = service().ask(path_between, query, end)
    return graph_reply(graph, query.include_retired)


@routes.endpoint("/tagged", query=TaggedArguments)
def get_tagged(tag: str, limit: int) -> Tagged:
    """List the columns with a tag, and those that their values reach unmasked."""
    return service().indexed().ask(trace_tag, tag, limit)


@routes.endpoint("/overview", query=OverviewArguments)
def get_overview(as_of: int | None, **root: str) -> Overview:
    """Give a dataset's schema, its latest versions and runs, and their SQL."""
    return service().ask(overview_of, reference_in(root), as_of)


@routes.endpoint("/search", query=MatchArguments, under="datasets")
def get_matches(q: str, limit: int, include_deleted: bool) -> list[NodeReference]:
    """Find datasets by their names, columns, descriptions and tags. A match may be a column."""
    found = service().indexed().ask(suggestions_for, q, limit, include_deleted)
    return [NodeReference.to(each.key, each.name, column) for each, column in found]
