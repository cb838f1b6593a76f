"""The lists on the frontend's home page."""

from marshmallow import Schema, fields, validate
from msgspec import Struct
from msgspec.structs import astuple

from lineage_backend.catalog.dashboards import DashboardSummary
from lineage_backend.catalog.dataset import TableSummary
from lineage_backend.search import lists
from lineage_backend.search.lists import ResourceLists
from lineage_backend.store.catalog import search_index
from ..arguments import described
from ..routes import Routes
from ..service import service
from .common import Badge

routes = Routes("Amundsen lists", "What is popular, and in use.")


class LimitArguments(Schema):
    limit = fields.Integer(load_default=10, validate=validate.Range(0, 1000))


class PopularArguments(LimitArguments):
    types = fields.String(
        load_default="table", metadata=described("`table`, `dashboard`, or both.")
    )


class PopularResources(Struct, rename="pascal"):
    table: list[TableSummary]
    dashboard: list[DashboardSummary]


class TagUsage(Struct):
    tag_name: str
    tag_count: int


class LastUpdate(Struct):
    neo4j_latest_timestamp: int


@routes.endpoint("/popular_resources/<path:user_id>", "/popular_resources/", query=PopularArguments)
def list_popular(limit: int, types: str, user_id: str | None = None) -> PopularResources:
    """List what is read most; for a user, by those who read the same."""
    labels = {kind.strip().title() for kind in types.split(",")}
    return PopularResources(*astuple(_popular(labels, user_id, limit)))


@routes.endpoint(
    "/popular_tables/<path:user_id>",
    "/popular_tables/",
    query=LimitArguments,
    under="popular_tables",
)
def list_popular_tables(limit: int, user_id: str | None = None) -> list[TableSummary]:
    """List the tables that are read most, as older frontends ask for them."""
    return _popular({"Table"}, user_id, limit).table


@routes.endpoint("/tags/", under="tag_usages")
def list_tag_usages() -> list[TagUsage]:
    """List the tags in use."""
    counts = service().ask(search_index.tag_counts)
    return [TagUsage(*each) for each in counts.items()]


@routes.endpoint("/badges/", under="badges")
def list_badges() -> list[Badge]:
    """List the badges in use."""
    return [Badge(*each) for each in service().ask(search_index.badges)]


@routes.endpoint("/latest_updated_ts")
def get_last_update() -> LastUpdate | None:
    """Give the time of the latest event or load in seconds; 204 if nothing is stored."""
    time = service().ask(lists.last_updated)
    return None if time is None else LastUpdate(time)


def _popular(labels: set[str], user: str | None, limit: int) -> ResourceLists:
    return service().ask(lists.popular, labels, user, limit)
