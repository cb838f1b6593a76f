"""The dashboards that a change reaches, each with the charts concerned."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from lineage_backend.catalog.charts import title_of
from lineage_backend.catalog.dashboards import dashboards_with_keys
from lineage_backend.catalog.dataset import Dataset
from lineage_backend.catalog.datasets import datasets_with_keys
from lineage_backend.core.times import LAST_TIME, SECOND
from lineage_backend.naming.dashboards import chart_title, dashboard_of, is_dashboard
from lineage_backend.naming.names import DatasetName, JobName
from lineage_backend.openlineage.facets import DASHBOARD, OWNERSHIP
from lineage_backend.store.connection.generations import View
from lineage_backend.store.graph.table_edges import table_edges
from lineage_backend_client.replies.changes import Affected
from .gaps import doubt_in, uses
from .rows import Hit, Reach, past_the_table, row_of


def dashboard_rows(
    view: View,
    found: Reach,
    hits: dict[str, Hit],
    tables: dict[str, Dataset],
    charts: list[tuple[JobName, Hit]],
) -> Iterator[Affected]:
    """A chart whose SQL is not understood has no edge, so no walk comes to its dashboard."""
    best: dict[DatasetName, dict[JobName, Hit]] = defaultdict(dict)
    for job, hit in sorted(charts, key=lambda each: (each[1].rank, each[0])):
        best[dashboard_of(job) or DatasetName(*job)].setdefault(job, hit)
    walked = {
        e.name: e for key, e in tables.items() if is_dashboard(e.name) and hits[key].path.previous
    }
    for job, hit in _charts_on_edges(
        view, found, hits, [e.id for e in walked.values() if e.name not in best]
    ):
        best[dashboard_of(job) or DatasetName(*job)].setdefault(job, hit)
    others = map(view.ids.rules.key, best.keys() - walked.keys())
    listed = [*walked.values(), *datasets_with_keys(view, others, [OWNERSHIP, DASHBOARD])]
    for own in (each for each in listed if not each.lifecycle.deleted):
        name, concerned = (own.name.namespace, title_of(own)), best[own.name]
        hit = hits[own.key] if own.name in walked else next(iter(concerned.values()))
        row = row_of("dashboard", own.key, name, hit, sorted(own.annotations.owners), None)
        unsure = [chart_title(job) for job, each in concerned.items() if not each.certain]
        reason = row.reason or (f"not certain for {', '.join(unsure)}" if unsure else None)
        row = replace(
            row,
            charts=list(map(chart_title, concerned)),
            url=own.facets[DASHBOARD].url,
            reason=reason,
        )
        yield row if own.name in walked else past_the_table(row)
    yield from _known_by_tables(view, found, hits, tables)


def _charts_on_edges(
    view: View, found: Reach, hits: dict[str, Hit], ids: list[str]
) -> Iterator[tuple[JobName, Hit]]:
    for edge in table_edges(view, ids, "upstream") if ids else ():
        if edge.job and is_dashboard(edge.job) and edge.source_key in hits:
            used = found.used.get(edge.source_key)
            if (
                used is None
                or uses(edge.sql, edge.source, used)
                or doubt_in(edge.sql, edge.source, used)
            ):
                yield edge.job, hits[edge.source_key]


def _known_by_tables(
    view: View, found: Reach, hits: dict[str, Hit], tables: dict[str, Dataset]
) -> Iterator[Affected]:
    """Of these it is known which tables they read, and not which columns."""
    paths: dict[str, str] = {}
    for key in sorted(tables, key=lambda key: (hits[key].rank, key)):
        for dashboard_key in set(tables[key].dashboard_keys).difference(tables):
            paths.setdefault(dashboard_key, key)
    for dashboard in dashboards_with_keys(view, paths):
        is_whole = found.used.get(key := paths[dashboard.node.key]) is None
        reason = None if is_whole else "nothing says which columns a dashboard uses"
        summary, hit = dashboard.summary, Hit(hits[key].path, reason)
        seconds = summary.last_successful_run_timestamp
        # Databuilder's times are sometimes in other units.
        ran = seconds * SECOND if seconds and 0 < seconds * SECOND < LAST_TIME else None
        name, owners = (summary.group_name, summary.name), sorted(dashboard.annotations.owners)
        row = row_of("dashboard", summary.uri, name, hit, owners, ran)
        yield replace(past_the_table(row), url=summary.url or None)
