"""The search index: a document, labelled `Entry`, for each resource that has a page."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from lineage_backend.amundsen.resources import LISTED, Resource
from lineage_backend.core.pages import Listing, Page
from lineage_backend.core.times import END_OF_TIME
from .generations import View
from .ids import Ids, resource_id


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


def stale_row(ids: Ids, resource: Resource) -> list[str]:
    return [ids.search_document(resource), resource.label, resource.joining_key, ids.prefix]


def mark_stale(view: View, resources: Iterable[Resource]) -> None:
    """The caller holds the write lock."""
    if rows := [stale_row(view.ids, resource) for resource in set(resources)]:
        view.run("ingest/mark_entries", rows=rows)


def stale(view: View, limit: int) -> dict[Resource, list[str]]:
    """Return some resources whose documents are stale, with the owners that those give."""
    rows = view.run("search/list_stale", prefix=view.ids.prefix, limit=limit)
    return {Resource(label, key): owners for label, key, owners in rows}


def replace(view: View, documents: Mapping[Resource, SearchDocument | None]) -> None:
    rows = [
        {"id": view.ids.search_document(resource), **resource._asdict()}
        | (
            {"listing": view.ids.search_listing(resource.label), **document._asdict()}
            if document
            else {}
        )
        for resource, document in documents.items()
    ]
    view.run("search/replace", rows=rows)


def matching(view: View, statement: str, query: SearchQuery, **more: object) -> Listing[SearchHit]:
    """Run one of the `search/by_...` statements."""
    scope = {"prefix": view.ids.prefix, "listing": view.ids.search_listing(query.label or "")}
    parameters = query._asdict()
    parameters |= parameters.pop("page")._asdict() | scope | more
    [[total, hits]] = view.run(f"search/by_{statement}", **parameters)
    return Listing([SearchHit(*hit) for hit in hits], total)


def tag_counts(view: View) -> dict[str, int]:
    hidden_until = view.retention.hidden_until()
    rows = view.run("search/count_tags", listings=_listings(view), hidden_until=hidden_until)
    return {tag: int(count) for tag, count in rows}


def badges(view: View) -> list[list[str]]:
    """Return name and category of each badge in use."""
    return view.run("search/list_badges", listings=_listings(view))


def tables_with_badges(view: View, names: list[str]) -> list[str]:
    rows = view.run("search/list_badged", listing=view.ids.search_listing("Table"), badges=names)
    return sorted(key for (key,) in rows)


def owned_by(view: View, users: list[str]) -> list[tuple[str, Resource]]:
    rows = view.run("search/list_owned", listings=_listings(view), users=users) if users else []
    return [(user, Resource(label, key)) for user, label, key in rows]


def popular(view: View, label: str, limit: int, hidden_until: int) -> list[str]:
    wanted = {
        "listing": view.ids.search_listing(label),
        "limit": limit,
        "hidden_until": hidden_until,
    }
    return list(view.run("search/list_popular", **wanted)[0][0])


def popular_near(view: View, user: str, label: str, limit: int) -> list[str]:
    wanted = {"id": resource_id(Resource("User", user)), "label": label, "limit": limit}
    return [key for (key,) in view.run("search/list_popular_near", **wanted)]


def _listings(view: View) -> list[str]:
    return [view.ids.search_listing(label) for label in LISTED]
