"""A dashboard's page."""

from msgspec.structs import asdict

from lineage_backend.amundsen.resources import linked
from lineage_backend.catalog.dashboards import (
    DashboardSummary,
    dashboard_with_key,
    dashboards_using,
    execution,
    first_of,
    queries_of,
)
from lineage_backend.catalog.dataset import TableSummary
from lineage_backend.catalog.datasets import datasets_known_as
from lineage_backend.catalog.users import User, users_called
from lineage_backend.store.connection.generations import View
from ..routes import Routes
from ..service import service
from .common import TABLE, Badge, Tag, badges_of, typed_tags

routes = Routes("Amundsen dashboards", "A dashboard's page.")


class DashboardPage(DashboardSummary, frozen=True):
    created_timestamp: int | None
    updated_timestamp: int | None
    last_run_timestamp: int | None
    last_run_state: str | None
    owners: list[User]
    frequent_users: list[User]
    query_names: list[str]
    queries: list[dict[str, str | None]]
    tables: list[TableSummary]
    tags: list[Tag]
    badges: list[Badge]
    recent_view_count: int


@routes.endpoint(f"{TABLE}/dashboard/", under="dashboards")
def list_dashboards(key: str) -> list[DashboardSummary]:
    """List the dashboards that use a table, the most viewed first."""
    return service().ask(dashboards_using, key)


@routes.endpoint("/dashboard/<path:key>")
def get_dashboard(key: str) -> DashboardPage:
    """Describe a dashboard."""
    return service().ask(dashboard_page, key)


def dashboard_page(view: View, key: str) -> DashboardPage:
    node, links, annotations, summary, _ = dashboard = dashboard_with_key(view, key)
    queries = queries_of(view, dashboard)
    frequent, last_run = annotations.top_readers, execution(links, "_last_execution")
    users = users_called(view, [*annotations.owners, *frequent])
    tables = datasets_known_as(view, (table.key for table in linked(links, "DASHBOARD_WITH_TABLE")))
    return DashboardPage(
        **asdict(summary),
        created_timestamp=node.properties.number("created_timestamp"),
        updated_timestamp=first_of(linked(links, "LAST_UPDATED_AT")).number("timestamp"),
        last_run_timestamp=last_run.number("timestamp"),
        last_run_state=last_run.text("state"),
        owners=[users[owner] for owner in sorted(annotations.owners)],
        frequent_users=[users[user] for user in frequent],
        query_names=[name for each in queries if (name := each["name"])],
        queries=queries,
        tables=[table.summary for table in tables],
        tags=typed_tags(annotations.shown_tags),
        badges=badges_of(annotations.badges),
        recent_view_count=sum(annotations.reads.values()),
    )
