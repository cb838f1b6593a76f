"""One entry for each table, dashboard, user and feature: what search and the lists read."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from lineage_backend.amundsen.resources import LISTED, Resource
from lineage_backend.store.catalog import Page
from lineage_backend.store.generations import View
from lineage_backend.store.ids import Ids, resource_id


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


class Wanted(NamedTuple):
    """`query` is Lucene's, and `filters` are Java's regular expressions."""

    text: str
    query: str | None
    filters: list[str]
    hidden_until: int


def stale_row(ids: Ids, resource: Resource) -> list[str]:
    return [ids.entry(resource), resource.label, resource.joining_key, ids.prefix]


def mark_stale(view: View, resources: Iterable[Resource]) -> None:
    """The caller holds the write lock."""
    if rows := [stale_row(view.ids, resource) for resource in set(resources)]:
        view.run("ingest/mark_entries", rows=rows)


def stale(view: View, limit: int) -> dict[Resource, list[str]]:
    """Return some resources whose entries are stale, with the owners that those give."""
    rows = view.run("entries/list_stale", prefix=view.ids.prefix, limit=limit)
    return {Resource(label, key): owners for label, key, owners in rows}


def replace(view: View, entries: Mapping[Resource, SearchDocument | None]) -> None:
    rows = [
        {"id": view.ids.entry(resource), **resource._asdict()}
        | ({"listing": view.ids.entries(resource.label), **entry._asdict()} if entry else {})
        for resource, entry in entries.items()
    ]
    view.run("entries/replace", rows=rows)


def search(view: View, label: str, wanted: Wanted, page: Page) -> tuple[int, list[str]]:
    """Return how many match, and the keys of a page of them."""
    name = "entries/search" if wanted.query else "entries/filter"
    listing = view.ids.entries(label)
    [[total, keys]] = view.run(name, listing=listing, **wanted._asdict(), **page._asdict())
    return total, keys


def tag_counts(view: View, hidden_until: int) -> dict[str, int]:
    rows = view.run("entries/count_tags", listings=_listings(view), hidden_until=hidden_until)
    return {tag: int(count) for tag, count in rows}


def badges(view: View) -> list[list[str]]:
    """Return name and category of each badge in use."""
    return view.run("entries/list_badges", listings=_listings(view))


def tables_with_badges(view: View, names: list[str]) -> list[str]:
    rows = view.run("entries/list_badged", listing=view.ids.entries("Table"), badges=names)
    return sorted(key for (key,) in rows)


def owned_by(view: View, users: list[str]) -> list[tuple[str, Resource]]:
    rows = view.run("entries/list_owned", listings=_listings(view), users=users) if users else []
    return [(user, Resource(label, key)) for user, label, key in rows]


def popular(view: View, label: str, limit: int, hidden_until: int) -> list[str]:
    wanted = {"listing": view.ids.entries(label), "limit": limit, "hidden_until": hidden_until}
    return list(view.run("entries/list_popular", **wanted)[0][0])


def popular_near(view: View, user: str, label: str, limit: int) -> list[str]:
    wanted = {"id": resource_id(Resource("User", user)), "label": label, "limit": limit}
    return [key for (key,) in view.run("entries/list_popular_near", **wanted)]


def _listings(view: View) -> list[str]:
    return [view.ids.entries(label) for label in LISTED]
