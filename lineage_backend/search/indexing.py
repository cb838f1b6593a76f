"""Rewrites the search documents that events, loads and edits have marked stale.

The server does so when it is idle, and each search does so first: none misses a write.
"""

from lineage_backend.amundsen.resources import LISTED, Resource
from lineage_backend.store import search_index
from lineage_backend.store.database import Database
from lineage_backend.store.generations import View, lock_store, read_generations
from lineage_backend.store.search_index import SearchDocument
from . import words
from .documents import Searchable, searchables

# Each step holds the write lock, so it is kept short.
_DOCUMENTS_AT_ONCE = 200


def catch_up(database: Database) -> None:
    while step(database):
        pass


def step(database: Database) -> bool:
    """Write some stale documents. Return whether more may be left."""
    if not search_index.stale(View(database, read_generations(database).answering()), 1):
        return False
    return database.transact(lambda held: write_some(View(held, lock_store(held).answering())))


def write_some(view: View) -> bool:
    """As `step`, for a caller who holds the write lock."""
    stale = search_index.stale(view, _DOCUMENTS_AT_ONCE)
    found = {
        view.ids.search_document(Resource(label, each.key)): _document(each)
        for label in LISTED
        for each in searchables(view, label, (r.key for r in stale if r.label == label))
    }
    fresh = {resource: found.get(view.ids.search_document(resource)) for resource in stale}
    search_index.replace(view, fresh)
    # An owner whom only an event names is a user for as long as they own something.
    owners = {
        Resource("User", owner)
        for resource, document in fresh.items()
        for owner in set(stale[resource]).symmetric_difference(document.owners if document else ())
    }
    search_index.mark_stale(view, owners)
    return len(stale) == _DOCUMENTS_AT_ONCE or bool(owners)


def _document(resource: Searchable) -> SearchDocument:
    annotations, name = resource.annotations, resource.names[0]
    tags = sorted(annotations.shown_tags)
    common = {"key": [resource.key], "tag": tags, "badges": list(annotations.badges)}
    facets = resource.fields | common
    badges = sorted(resource.part_badges.union(annotations.badges.items()))
    others = [annotations.description, *tags, *(badge for badge, _ in badges)]
    return SearchDocument(
        names=[each.lower() for each in resource.names],
        name_words=words.indexed([name, words.joined(name)]),
        place_words=words.indexed(resource.place),
        other_words=words.indexed([*others, *(t for ts in resource.parts.values() for t in ts)]),
        facets=sorted({words.facet(f, value) for f, values in facets.items() for value in values}),
        tags=tags,
        badges=[text for badge in badges for text in badge],
        owners=sorted(annotations.owners),
        reads=sum(annotations.reads.values()),
        readers=len(annotations.reads),
        hidden_since=resource.hidden_since,
    )
