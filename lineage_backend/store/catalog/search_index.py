"""The search index: a document, labelled `Entry`, for each resource that has a page."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from lineage_backend.amundsen.resources import LISTED, Resource
from lineage_backend.core.pages import Listing, Page
from lineage_backend.core.times import END_OF_TIME
from lineage_backend.naming.dashboards import is_dashboard_key
from lineage_backend_client.replies.datasets import ListedDataset
from ..connection.database import Rows
from ..connection.generations import View
from ..connection.ids import Ids, resource_id


class SearchDocument(NamedTuple):
    """`facets` are `field=value` in lower case; `badges` has each name, then its category."""

    names: list[str]
    name_words: str
    place_words: str
    other_words: str
    facets: list[str]
    tags: list[str]
    badges: list[str]
    owners: list[str]
    reads: int
    readers: int
    hidden_since: int | None
    is_cut_short: bool | None


class SearchQuery(NamedTuple):
    """`label` is a resource's, or `Job`. A match on names takes None for both tables and jobs."""

    text: str
    label: str | None
    page: Page
    # For a match on the index. `filters` are Java's regular expressions.
    filters: Sequence[str] = ()
    hidden_until: int = -END_OF_TIME
    # For a match on names.
    namespaces: list[str] | None = None
    updated_before: int | None = None
    updated_after: int | None = None
    latest_first: bool = False


class SearchHit(NamedTuple):
    """A job has no key. Only a match on names gives the fields after it."""

    label: str
    key: str
    namespace: str = ""
    name: str = ""
    updated: int = 0


class StaleDocument(NamedTuple):
    """`owners` are those that it gives now. The last two say when it was marked."""

    owners: list[str]
    stale: str
    marked: str | None


class TableFilter(NamedTuple):
    """`folder` is how the name starts."""

    namespace: str | None = None
    folder: str = ""
    owner: str | None = None
    tag: str | None = None


def stale_row(ids: Ids, resource: Resource, *, goes_first: bool = False) -> list[object]:
    if resource.label == "Table" and is_dashboard_key(resource.key):
        resource = Resource("Dashboard", resource.key)
    document = ids.search_document(resource)
    return [document, resource.label, resource.joining_key, ids.prefix, goes_first]


def mark_stale(view: View, resources: Iterable[Resource], *, goes_first: bool = False) -> None:
    """Every search waits for a document that `goes_first`."""
    if rows := [stale_row(view.ids, each, goes_first=goes_first) for each in set(resources)]:
        view.run("ingest/mark_entries", rows=rows)


def stale(view: View, limit: int) -> dict[Resource, StaleDocument]:
    """Return the documents that have been stale the longest."""
    rows = view.collected("search/list_stale", prefix=view.ids.prefix, limit=limit)
    return {Resource(label, key): StaleDocument(*more) for label, key, *more in rows}


def count_stale(view: View, limit: int, until: int | None = None) -> tuple[int, int]:
    """Count those marked by a turn at the write lock, by default the latest. Return it too."""
    [[count, turn]] = view.run(
        "search/count_stale", prefix=view.ids.prefix, limit=limit, until=until
    )
    return count, turn


def replace(
    view: View,
    listed: Mapping[Resource, StaleDocument],
    documents: Mapping[Resource, SearchDocument | None],
) -> None:
    def row(resource: Resource, document: SearchDocument | None) -> list[object]:
        properties = {"id": view.ids.search_document(resource), **resource._asdict()}
        if document:
            properties |= {"listing": view.ids.search_listing(resource.label), **document._asdict()}
        return [listed[resource].stale, listed[resource].marked, properties]

    rows = [row(*each) for each in documents.items()]
    view.run("search/replace", given={"rows": rows})


def unmark(view: View, listed: Mapping[Resource, StaleDocument]) -> None:
    """In a transaction after `replace`: Neo4j shows a commit index by index."""
    rows = [[old.stale, old.marked, view.ids.search_document(r)] for r, old in listed.items()]
    view.run("search/unmark", rows=rows, prefix=view.ids.prefix)


def matching(view: View, statement: str, query: SearchQuery, **more: object) -> Listing[SearchHit]:
    """Run one of the `search/by_...` statements, with no wait for search documents."""
    scope = {"prefix": view.ids.prefix, "listing": view.ids.search_listing(query.label or "")}
    parameters = query._asdict()
    parameters |= parameters.pop("page")._asdict() | scope | more
    [[total, hits]] = view.run(f"search/by_{statement}", **parameters)
    return Listing([SearchHit(*hit) for hit in hits], total)


def matching_documents(
    view: View, statement: str, query: SearchQuery, **more: object
) -> Listing[SearchHit]:
    """As `matching`, for a statement that reads search documents."""
    view.guard.await_search()
    return matching(view, statement, query, **more)


def tag_counts(view: View) -> dict[str, int]:
    hidden_until = view.retention.hidden_until()
    rows = _read(view, "search/count_tags", listings=_listings(view), hidden_until=hidden_until)
    return {tag: int(count) for tag, count in rows}


def badges(view: View) -> list[list[str]]:
    """Return name and category of each badge in use."""
    return _read(view, "search/list_badges", listings=_listings(view))


def tables_with_tags(view: View, names: list[str]) -> list[str]:
    rows = _read(view, "search/list_badged", listing=view.ids.search_listing("Table"), badges=names)
    return sorted(key for (key,) in rows)


def tables(view: View, wanted: TableFilter) -> list[ListedDataset]:
    [[rows]] = _read(view, "search/list_tables", **_shown_tables(view), **wanted._asdict())
    return [
        ListedDataset(key, namespace, name, None, owners, sorted(set(tags)))
        for key, namespace, name, owners, tags in rows
        if key
    ]


def owners_and_tags(view: View, text: str) -> tuple[list[str], list[str]]:
    [[owners, tags]] = _read(view, "search/find_labels", **_shown_tables(view), text=text.lower())
    return sorted(owners), sorted(tags)


def has_unsearched_columns(view: View) -> bool:
    return bool(_read(view, "search/find_cut_short", **_shown_tables(view)))


def _shown_tables(view: View) -> dict[str, object]:
    return {
        "listing": view.ids.search_listing("Table"),
        "hidden_until": view.retention.hidden_until(),
    }


def owned_by(view: View, users: list[str]) -> list[tuple[str, Resource]]:
    rows = _read(view, "search/list_owned", listings=_listings(view), users=users) if users else []
    return [(user, Resource(label, key)) for user, label, key in rows]


def popular(view: View, label: str, limit: int, hidden_until: int) -> list[str]:
    wanted = {
        "listing": view.ids.search_listing(label),
        "limit": limit,
        "hidden_until": hidden_until,
    }
    [[keys]] = _read(view, "search/list_popular", **wanted)
    return list(keys)


def popular_near(view: View, user: str, label: str, limit: int) -> list[str]:
    wanted = {"id": resource_id(Resource("User", user)), "label": label, "limit": limit}
    return [key for (key,) in _read(view, "search/list_popular_near", **wanted)]


def _listings(view: View) -> list[str]:
    return [view.ids.search_listing(label) for label in LISTED]


def _read(view: View, name: str, /, **parameters: object) -> Rows:
    view.guard.await_search()
    return view.run(name, **parameters)
