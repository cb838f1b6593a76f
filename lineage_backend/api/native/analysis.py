"""The routes that answer questions about the graph."""

from typing import Any, get_args

from marshmallow import Schema, fields, validate
from msgspec import Struct

from lineage_backend.analysis.diff import diff_of
from lineage_backend.analysis.health.overview import overview_of
from lineage_backend.analysis.health.quality import checks_of
from lineage_backend.analysis.health.status import status_of, trouble_of
from lineage_backend.analysis.impact import reach
from lineage_backend.analysis.impact.gate import Filters, impact_of
from lineage_backend.analysis.impact.path import path_between
from lineage_backend.analysis.impact.unused import unused_of
from lineage_backend.analysis.tags.carriers import trace_tag
from lineage_backend.analysis.usage import usage_by_people
from lineage_backend.analysis.why import findings
from lineage_backend.catalog.lookup import DatasetReference
from lineage_backend.core.roles import Role
from lineage_backend.core.times import now
from lineage_backend.store.history.past import Period
from lineage_backend_client.replies.changes import AffectedKind, Diff, Impact, Tagged
from lineage_backend_client.replies.datasets import Overview
from lineage_backend_client.replies.graph import PathReply
from lineage_backend_client.replies.health import (
    Checks,
    Explanation,
    Status,
    TroubledDataset,
    Unused,
)
from lineage_backend_client.replies.usage import Usage
from ..arguments import (
    FOUND_BY,
    DatasetArguments,
    Instant,
    WalkArguments,
    as_of,
    depth_field,
    filled_text,
    filled_texts,
    limit_field,
    query_in,
    reference_in,
    time_field,
)
from ..body import read_request
from ..middleware.access import needs
from ..routes import Routes
from ..service import service
from .graph import graph_reply

routes = Routes("Questions", "docs/guides/analysis.md", "/api/v1/graph", warns=True)


class ImpactArguments(DatasetArguments):
    name = filled_texts("With `namespace`.")  # type: ignore[assignment]
    key = filled_texts("An Amundsen key, of a table or of a column.")  # type: ignore[assignment]
    find = filled_texts(FOUND_BY)  # type: ignore[assignment]
    kind = fields.List(
        fields.String(validate=validate.OneOf(get_args(AffectedKind))), load_default=[]
    )
    depth = depth_field(0)
    pattern = filled_texts("Only the names that match, where `*` stands for any text.")
    since = time_field("Leave out what has been neither used nor written since then.")
    column = filled_text("Follow one column, with its indirect uses.")
    limit = limit_field(reach.DEFAULT_LIMIT)


class WhyArguments(DatasetArguments):
    depth = depth_field(0)
    limit = limit_field(findings.DEFAULT_LIMIT)
    as_of = as_of()
    since = time_field("Changes count from then on.")


class StatusArguments(Schema):
    as_of = as_of()


class UnusedArguments(Schema):
    since = time_field("By default, `days` before the latest event.")
    days = fields.Integer(load_default=30, validate=validate.Range(1, 36_500))


class DiffArguments(DatasetArguments):
    start = Instant(required=True, data_key="from")
    end = time_field("By default, now.", data_key="to")
    depth = depth_field(1)
    direction = WalkArguments().fields["direction"]


class PathArguments(WalkArguments):
    class Meta:
        exclude = ("direction", "depth")

    start = filled_text(FOUND_BY, required=True)
    start.data_key = "from"
    to = filled_text("As `from`.", required=True)
    from_column = filled_text("With `to_column`.")
    to_column = filled_text("With `from_column`.")


class TaggedArguments(Schema):
    tag = filled_text("In any letter case.", required=True)
    limit = limit_field(reach.DEFAULT_LIMIT)


class OverviewArguments(DatasetArguments):
    as_of = as_of()


class Keys(Struct, forbid_unknown_fields=True):
    keys: list[str]


@routes.endpoint("/impact", query=ImpactArguments)
def get_impact(limit: int, **given: Any) -> Impact:
    """List the datasets, columns, jobs and dashboards downstream of some datasets or columns."""
    [field] = (each for each in ("name", "key", "find") if each in given)
    roots = [reference_in(given | {field: each}) for each in given[field]]
    filters = Filters(given["kind"], given["depth"], given.get("pattern", ()), given["since"])
    return service().ask(impact_of, roots, limit, filters)


@routes.endpoint("/usage", query=DatasetArguments)
def get_usage(**arguments: Any) -> Usage:
    """Count who reads a dataset, and the columns, queries and joins that they use, from logs."""
    return service().ask(usage_by_people, reference_in(arguments))


@routes.endpoint("/why", query=WhyArguments)
def get_why(**arguments: Any) -> Explanation:
    """List what could explain bad or late data in a dataset, by root cause."""
    return service().ask(findings.why, query_in(arguments))


@routes.endpoint("/checks", query=OverviewArguments)
def get_checks(as_of: int | None, **root: str) -> Checks:
    """Give the state and the history of each check on a dataset."""
    return service().ask(checks_of, reference_in(root), as_of)


@routes.endpoint("/status", query=StatusArguments)
def get_status(as_of: int | None) -> Status:
    """List what is broken on the whole platform, by root cause."""
    return service().ask(status_of, as_of)


@routes.endpoint("/trouble", methods=["POST"], under="datasets")
@needs(Role.READ)
def find_trouble() -> list[TroubledDataset]:
    """Take `{"keys": [...]}`, and list those of the datasets that are at or below a root cause."""
    return service().ask(trouble_of, read_request(Keys).keys)


@routes.endpoint("/unused", query=UnusedArguments)
def get_unused(since: int | None, days: int) -> Unused:
    """List the tables and columns that are not read, and the jobs that have stopped."""
    return service().ask(unused_of, since, days)


@routes.endpoint("/diff", query=DiffArguments)
def get_diff(start: int, end: int | None, **arguments: Any) -> Diff:
    """List the edges and columns that were added and removed, with the run that did it."""
    period = Period(now() if end is None else end, since=start)
    return service().ask(diff_of, query_in(arguments), period)


@routes.endpoint("/path", query=PathArguments)
def get_path(start: str, to: str, **arguments: Any) -> PathReply:
    """Give the nodes and edges of a shortest path, in order. With no path there is no edge."""
    query = query_in(arguments, DatasetReference(find=start, column=arguments.get("from_column")))
    end = DatasetReference(find=to, column=arguments.get("to_column"))
    graph, judged = service().ask(path_between, query, end)
    reply = graph_reply(graph, query.include_retired)
    return PathReply(reply.root, reply.nodes, reply.edges, reply.truncated, **judged)


@routes.endpoint("/tagged", query=TaggedArguments)
def get_tagged(tag: str, limit: int) -> Tagged:
    """List the tables and columns with a tag, and where their values go unmasked."""
    return service().ask(trace_tag, tag, limit)


@routes.endpoint("/overview", query=OverviewArguments)
def get_overview(as_of: int | None, **root: str) -> Overview:
    """Give a dataset's schema, its latest versions and runs, and their SQL."""
    return service().ask(overview_of, reference_in(root), as_of)
