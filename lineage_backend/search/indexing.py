"""Rewrites the search documents that events, loads and edits have marked stale.

The projector does so at once, and a search waits for it: none misses a write. This locks only the
documents, so events are applied meanwhile.
"""

import logging

from more_itertools import divide

from lineage_backend.amundsen.resources import LISTED, Resource
from lineage_backend.core.errors import Unavailable
from lineage_backend.store.catalog import search_index
from lineage_backend.store.catalog.search_index import SearchDocument, StaleDocument
from lineage_backend.store.connection.database import Database, Runner
from lineage_backend.store.connection.generations import Generation, View, read_generations
from . import words
from .documents import Searchable, searchables

_log = logging.getLogger(__name__)
_DOCUMENTS_AT_ONCE = 200
_Stale = dict[Resource, StaleDocument]


def write_some(database: Database, generation: Generation) -> bool:
    """Write some stale documents. Return whether more may be left."""
    if not (stale := search_index.stale(View(database, generation), _DOCUMENTS_AT_ONCE)):
        return False
    has_marked_more = _write_all(database, generation, stale)
    return len(stale) == _DOCUMENTS_AT_ONCE or has_marked_more


def _write_all(database: Database, generation: Generation, stale: _Stale) -> bool:
    """A document that cannot be written stays as it was, and holds up no other."""
    has_marked_more = False
    try:
        has_marked_more = _write(database, generation, stale)
    except Unavailable:
        raise
    except Exception:
        if len(stale) > 1:
            halves = (dict(half) for half in divide(2, stale.items()))
            return sum(_write_all(database, generation, half) for half in halves) > 0
        _log.exception("Search cannot index %r", [resource.key for resource in stale])
    search_index.unmark(View(database, generation), stale)
    return has_marked_more


def _write(database: Database, generation: Generation, stale: _Stale) -> bool:
    """Return whether that has made other documents stale."""

    def write(transaction: Runner) -> None:
        state, held = read_generations(transaction), View(transaction, generation)
        if generation.number in (state.live, state.building):
            search_index.replace(held, stale, fresh)
            search_index.mark_stale(held, owners, goes_first=True)

    view = View(database, generation)
    found = {
        view.ids.search_document(Resource(label, each.key)): _document(each)
        for label in LISTED
        for each in searchables(view, label, (r.key for r in stale if r.label == label))
    }
    fresh = {resource: found.get(view.ids.search_document(resource)) for resource in stale}
    # An owner whom only an event names is a user for as long as they own something.
    owners = {
        Resource("User", owner)
        for resource, new in fresh.items()
        for owner in set(stale[resource].owners).symmetric_difference(new.owners if new else ())
    }
    database.transact(write)
    return bool(owners)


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
        is_cut_short=resource.is_cut_short or None,
    )
