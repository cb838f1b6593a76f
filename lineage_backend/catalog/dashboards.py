"""Dashboards, which only databuilder knows."""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import asdict

from lineage_backend.amundsen.resources import Link, LoadedNode, Properties, linked
from lineage_backend.catalog import loaded_resources, shapes
from lineage_backend.catalog.annotations import Annotations
from lineage_backend.catalog.shapes import DashboardSummary
from lineage_backend.catalog.tables import table_called, tables_known_as
from lineage_backend.catalog.users import users_called
from lineage_backend.naming.databuilder_keys import parts_of
from lineage_backend.store import loaded
from lineage_backend.store.generations import View

_NOTHING = Properties({})


class Dashboard(NamedTuple):
    node: LoadedNode
    links: list[Link]
    notes: Annotations
    summary: DashboardSummary

    @property
    def queries(self) -> list[dict[str, str | None]]:
        said = (node.properties for node in linked(self.links, "HAS_QUERY") if node.is_loaded)
        return [{f: each.text(f) for f in ("name", "url", "query_text")} for each in said]

    @property
    def query_names(self) -> list[str]:
        return [name for query in self.queries if (name := query["name"])]


def dashboards_with_keys(view: View, keys: Iterable[str]) -> list[Dashboard]:
    return _dashboards(view, loaded_resources.resources_with_keys(view, "Dashboard", keys))


def dashboards_using(view: View, table_key: str) -> list[DashboardSummary]:
    """List the most viewed first."""
    nodes = linked(table_called(view, table_key).links, "TABLE_OF_DASHBOARD", "Dashboard")
    found = _dashboards(view, loaded_resources.loaded_resources(view, nodes))
    return [d.summary for d in sorted(found, key=lambda d: -sum(d.notes.reads.values()))]


def dashboard_page(view: View, key: str) -> dict[str, object]:
    [dashboard] = _dashboards(view, [loaded_resources.resource_with_key(view, "Dashboard", key)])
    node, links, notes, summary = dashboard
    frequent = notes.top_readers
    users, last_run = users_called(view, [*notes.owners, *frequent]), _run(links, "_last_execution")
    tables = tables_known_as(view, (table.key for table in linked(links, "DASHBOARD_WITH_TABLE")))
    return asdict(summary) | {
        "created_timestamp": node.properties.number("created_timestamp"),
        "updated_timestamp": _first(linked(links, "LAST_UPDATED_AT")).number("timestamp"),
        "last_run_timestamp": last_run.number("timestamp"),
        "last_run_state": last_run.text("state"),
        "owners": [users[owner] for owner in sorted(notes.owners)],
        "frequent_users": [users[user] for user in frequent],
        "query_names": dashboard.query_names,
        "queries": dashboard.queries,
        "tables": [table.summary for table in tables],
        "tags": shapes.tags_of(notes.shown_tags),
        "badges": shapes.badges_of(notes.badges),
        "recent_view_count": sum(notes.reads.values()),
    }


def _dashboards(view: View, found: list[loaded_resources.LoadedResource]) -> list[Dashboard]:
    queries = (query.id for each in found for query in linked(each.links, "HAS_QUERY"))
    charts = loaded.links(view.runner, queries, ["HAS_CHART"])

    def summary(node: LoadedNode, links: list[Link], notes: Annotations) -> DashboardSummary:
        group, parts = _first(linked(links, "DASHBOARD_OF")), parts_of(node.key)
        drawn = (link.to for query in linked(links, "HAS_QUERY") for link in charts[query.id])
        return DashboardSummary(
            uri=node.key,
            cluster=parts.cluster if parts else "",
            group_name=group.text("name") or "",
            group_url=group.text("dashboard_group_url") or "",
            product=parts.database.removesuffix("_dashboard") if parts else "",
            name=node.properties.text("name") or node.key,
            url=node.properties.text("dashboard_url") or "",
            description=notes.description,
            last_successful_run_timestamp=_run(links, "_last_successful_execution").number(
                "timestamp"
            ),
            chart_names=[name for chart in drawn if (name := chart.properties.text("name"))],
        )

    return [Dashboard(*each, summary(*each)) for each in found]


def _run(links: list[Link], which: str) -> Properties:
    return _first([run for run in linked(links, "EXECUTED") if run.key.endswith(f"/{which}")])


def _first(nodes: list[LoadedNode]) -> Properties:
    return nodes[0].properties if nodes else _NOTHING
