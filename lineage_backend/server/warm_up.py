"""Has Neo4j plan the statements that the first lineage, event and search need.

A cold Neo4j takes seconds for that, and Amundsen's frontend waits only three. The port does not
wait for it: a slow answer is no worse than a refusal, and a producer drops a refused event.
"""

import threading
from contextlib import suppress

from lineage_backend.amundsen.resources import LISTED
from lineage_backend.analysis.health.recent_health import health_of
from lineage_backend.core.errors import Unavailable
from lineage_backend.core.pages import Page
from lineage_backend.search.documents import searchables
from lineage_backend.search.find import Matching, find
from lineage_backend.store.catalog.badges_and_usage import read_badges_and_usage
from lineage_backend.store.catalog.search_index import SearchQuery
from lineage_backend.store.connection.database import Database
from lineage_backend.store.connection.generations import Generation, View, read_generations
from lineage_backend.store.events.appending import append
from lineage_backend.store.graph.subgraph import SIDES, EdgeFilter, Subgraph

# Each depth has a plan of its own. These are what Amundsen's frontend asks for.
_DEPTH_OF_A_TAB, _DEPTH_OF_THE_GRAPH = 1, 5


def begin_warm_up(database: Database) -> None:
    threading.Thread(target=_plan, args=(database,), name="warm-up", daemon=True).start()


def _plan(database: Database) -> None:
    with suppress(Unavailable):
        _plan_lineage(View(database, Generation(0, None)), _DEPTH_OF_A_TAB)
        view = View(database, read_generations(database).answering())
        append(view, [])
        _plan_search(view)
        read_badges_and_usage(view, [], [], [])
        _plan_lineage(view, _DEPTH_OF_THE_GRAPH)
        health_of(view)


def _plan_lineage(view: View, depth: int) -> None:
    Subgraph(view, EdgeFilter(1, False, False)).fetch(SIDES, [""], depth)


def _plan_search(view: View) -> None:
    for label in LISTED:
        hits = find(view, SearchQuery("", label, Page(1)), Matching.PART_OF_TITLE).items
        searchables(view, label, [hit.key for hit in hits])
    find(view, SearchQuery("word", "Table", Page(1)), Matching.WORDS)
