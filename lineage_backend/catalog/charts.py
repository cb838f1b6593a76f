"""The dashboards that events state. Each is a dataset, and its charts are the jobs that fill it."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from lineage_backend.amundsen.resources import Link, Properties
from lineage_backend.naming.dashboards import chart_title, is_dashboard, is_dashboard_key
from lineage_backend.naming.names import JobName
from lineage_backend.openlineage.facets import DASHBOARD, DOCUMENTATION, OWNERSHIP, TAGS
from lineage_backend.store.connection.generations import View
from lineage_backend.store.graph.table_edges import table_edges
from .dataset import Dataset
from .datasets import datasets_with_keys
from .exposures import as_loaded
from .loaded_resources import LoadedResource


class Charted(NamedTuple):
    """`resource` has the shape of a dashboard that databuilder loads."""

    resource: LoadedResource
    charts: list[JobName]


def title_of(dashboard: Dataset) -> str:
    return dashboard.facets[DASHBOARD].title or dashboard.name.name.rpartition(".")[2]


def stated_dashboards(view: View, keys: Iterable[str]) -> dict[str, Charted]:
    only = [DASHBOARD, DOCUMENTATION, OWNERSHIP, TAGS]
    found = datasets_with_keys(view, filter(is_dashboard_key, keys), only)
    alive = [each for each in found if each.in_events and not each.lifecycle.deleted]
    tables, charts = defaultdict(set), defaultdict[str, set[JobName]](set)
    for edge in table_edges(view, (each.id for each in alive), "upstream") if alive else ():
        tables[edge.target_key].add(edge.source_key)
        charts[edge.target_key].update([edge.job] if edge.job and is_dashboard(edge.job) else ())

    def resource(own: Dataset) -> LoadedResource:
        node = as_loaded(
            "Dashboard", own.key, name=title_of(own), dashboard_url=own.facets[DASHBOARD].url or ""
        )
        group = as_loaded(
            "Dashboardgroup", own.key.rpartition("/")[0], name=own.name.name.rpartition(".")[0]
        )
        ends = [
            ("DASHBOARD_OF", group),
            *(("DASHBOARD_WITH_TABLE", as_loaded("Table", key)) for key in sorted(tables[own.key])),
        ]
        return LoadedResource(
            node, [Link(kind, Properties({}), to) for kind, to in ends], own.annotations
        )

    return {
        each.key: Charted(resource(each), sorted(charts[each.key], key=chart_title))
        for each in alive
    }
