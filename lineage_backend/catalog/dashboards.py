"""Dashboards: those that databuilder loaded, those that events state, and dbt's exposures."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from lineage_backend.amundsen.resources import Link, LoadedNode, Properties, linked
from lineage_backend.core.errors import UnknownName
from lineage_backend.naming.dashboards import chart_title, is_dashboard_key
from lineage_backend.naming.databuilder_keys import parts_of
from lineage_backend.naming.names import JobName
from lineage_backend.openlineage.facets import SQL
from lineage_backend.store.catalog import loaded
from lineage_backend.store.connection.generations import View
from lineage_backend.store.graph.table_edges import table_edges
from .annotations import Annotations
from .charts import stated_dashboards
from .datasets import dataset_with_key
from .jobs import brief_jobs
from .loaded_resources import LoadedResource, loaded_with_keys

_NOTHING = Properties({})


class DashboardSummary(Struct, frozen=True):
    uri: str
    cluster: str
    group_name: str
    group_url: str
    product: str
    name: str
    url: str
    description: str | None
    last_successful_run_timestamp: int | None
    chart_names: list[str]


class Dashboard(NamedTuple):
    node: LoadedNode
    links: list[Link]
    annotations: Annotations
    summary: DashboardSummary
    charts: Sequence[JobName] = ()

    @property
    def queries(self) -> list[dict[str, str | None]]:
        loaded_queries = (
            node.properties for node in linked(self.links, "HAS_QUERY") if node.is_loaded
        )
        return [{f: each.text(f) for f in ("name", "url", "query_text")} for each in loaded_queries]

    @property
    def query_names(self) -> list[str]:
        return [name for query in self.queries if (name := query["name"])]


def dashboards_with_keys(view: View, keys: Iterable[str]) -> list[Dashboard]:
    """Return those that exist, in the order asked."""
    wanted = list(dict.fromkeys(keys))
    stated = stated_dashboards(view, wanted)
    others = loaded_with_keys(view, "Dashboard", (key for key in wanted if key not in stated))
    every = _dashboards(view, [*others, *(each.resource for each in stated.values())])
    found = {each.node.key: each for each in every}
    for key, (_, charts) in stated.items():
        summary = replace(found[key].summary, chart_names=list(map(chart_title, charts)))
        found[key] = found[key]._replace(summary=summary, charts=charts)
    return [found[key] for key in wanted if key in found]


def dashboard_with_key(view: View, key: str) -> Dashboard:
    if not (found := dashboards_with_keys(view, [key])):
        raise UnknownName(f"key: no dashboard has the key {key!r}.")
    return found[0]


def dashboards_using(view: View, table_key: str) -> list[DashboardSummary]:
    """List the most viewed first."""
    table = dataset_with_key(view, table_key)
    below = (edge.target_key for edge in table_edges(view, [table.id], "downstream"))
    found = dashboards_with_keys(view, [*table.dashboard_keys, *filter(is_dashboard_key, below)])
    return [d.summary for d in sorted(found, key=lambda d: -sum(d.annotations.reads.values()))]


def queries_of(view: View, dashboard: Dashboard) -> list[dict[str, str | None]]:
    jobs = brief_jobs(view, dashboard.charts, only=[SQL])
    return dashboard.queries + [
        {"name": chart_title(each), "url": None, "query_text": jobs[each].facets[SQL]}
        for each in dashboard.charts
        if each in jobs
    ]


def _dashboards(view: View, found: list[LoadedResource]) -> list[Dashboard]:
    queries = (query.id for each in found for query in linked(each.links, "HAS_QUERY"))
    charts = loaded.links(view.runner, queries, ["HAS_CHART"])

    def summary(node: LoadedNode, links: list[Link], annotations: Annotations) -> DashboardSummary:
        group, parts = first_of(linked(links, "DASHBOARD_OF")), parts_of(node.key)
        drawn = (link.to for query in linked(links, "HAS_QUERY") for link in charts[query.id])
        return DashboardSummary(
            uri=node.key,
            cluster=parts.cluster if parts else "",
            group_name=group.text("name") or "",
            group_url=group.text("dashboard_group_url") or "",
            product=parts.database.removesuffix("_dashboard") if parts else "",
            name=node.properties.text("name") or node.key,
            url=node.properties.text("dashboard_url") or "",
            description=annotations.description,
            last_successful_run_timestamp=execution(links, "_last_successful_execution").number(
                "timestamp"
            ),
            chart_names=[name for chart in drawn if (name := chart.properties.text("name"))],
        )

    return [Dashboard(*each, summary(*each)) for each in found]


def execution(links: list[Link], which: str) -> Properties:
    return first_of([run for run in linked(links, "EXECUTED") if run.key.endswith(f"/{which}")])


def first_of(nodes: list[LoadedNode]) -> Properties:
    return nodes[0].properties if nodes else _NOTHING
