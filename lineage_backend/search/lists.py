"""The lists on the frontend's home page and on a user's."""

from collections.abc import Callable, Iterable, Sequence

from lineage_backend.amundsen.resources import LAST_LOAD, Resource
from lineage_backend.catalog.annotations import Annotations
from lineage_backend.catalog.dashboards import dashboards_with_keys
from lineage_backend.catalog.shapes import DashboardSummary, TableSummary, User
from lineage_backend.catalog.tables import tables_known_as, tables_with_keys
from lineage_backend.catalog.users import users_called
from lineage_backend.core.retention import RetentionSettings
from lineage_backend.core.times import END_OF_TIME, SECOND, now
from lineage_backend.openlineage.parse import first_id_at, time_of_id
from lineage_backend.store import edits, event_log, loaded, lookup, search_index
from lineage_backend.store.catalog import Page
from lineage_backend.store.event_log import Span
from lineage_backend.store.generations import View
from lineage_backend.store.ids import resource_id
from lineage_backend.store.search_index import Wanted

# As in Amundsen's own service.
_FREQUENT_TABLES = 50
_INDEXED = Resource("Updatedtimestamp", "amundsen_updated_timestamp")

Summaries = Sequence[TableSummary | DashboardSummary]


def popular(
    view: View, label: str, user: str | None, limit: int, retention: RetentionSettings
) -> Summaries:
    keys = search_index.popular_near(view, user, label, limit) if user else []
    keys += search_index.popular(view, label, limit, retention.hidden_until())
    found = tables_with_keys(view, keys) if label == "Table" else dashboards_with_keys(view, keys)
    return [each.summary for each in found][:limit]


def active_users(view: View) -> list[User]:
    everyone = Wanted("", None, [], END_OF_TIME)
    return list(
        users_called(view, search_index.search(view, "User", everyone, Page(2**30))[1]).values()
    )


def followed_by(view: View, user: str) -> dict[str, Summaries]:
    named = (resource for _, resource in edits.naming(view.runner, [user])[user])
    return _summaries(view, named, lambda notes: user in notes.followers)


def owned_by(view: View, user: str) -> dict[str, Summaries]:
    listed = (resource for _, resource in search_index.owned_by(view, [user]))
    return _summaries(view, listed, lambda notes: user in notes.owners)


def read_by(view: View, user: str) -> Summaries:
    """List the tables of the latest load first, and of those the most read."""
    own = resource_id(Resource("User", user))
    reads = [r for r in loaded.links(view.runner, [own], ["READ"])[own] if r.to.label == "Table"]
    reads.sort(
        key=lambda r: (r.properties.text("published_tag"), r.properties.number("read_count") or 0),
        reverse=True,
    )
    known = lookup.with_keys(view, (read.to.key for read in reads))[:_FREQUENT_TABLES]
    return [table.summary for table in tables_with_keys(view, (each.key for each in known))]


def last_updated(view: View) -> int | None:
    """Return the later of the last event and the last load, as databuilder dates it if it does."""
    stamps = loaded.nodes(view.runner, map(resource_id, (_INDEXED, LAST_LOAD)))
    stamp = stamps.get(resource_id(_INDEXED)) or stamps.get(resource_id(LAST_LOAD))
    times = [stamp.properties.number("latest_timestamp") if stamp else None]
    latest = event_log.event_ids(view.runner, Span(before=first_id_at(now())), 1, newest_first=True)
    return max(filter(None, times + [time_of_id(each) // SECOND for each in latest]), default=None)


def _summaries(
    view: View, resources: Iterable[Resource], is_listed: Callable[[Annotations], bool]
) -> dict[str, Summaries]:
    wanted = sorted(set(resources))
    tables = tables_known_as(view, (r.key for r in wanted if r.label == "Table"))
    dashboards = dashboards_with_keys(view, (r.key for r in wanted if r.label == "Dashboard"))
    return {
        "table": sorted(
            (table.summary for table in tables if is_listed(table.notes)),
            key=lambda table: (table.schema, table.name),
        ),
        "dashboard": sorted(
            (dashboard.summary for dashboard in dashboards if is_listed(dashboard.notes)),
            key=lambda dashboard: (dashboard.group_name, dashboard.name),
        ),
    }
