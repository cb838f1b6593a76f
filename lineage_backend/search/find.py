"""The one search. A caller says what it looks for, and which ways of matching to try."""

from enum import Enum, auto

from lineage_backend.core.pages import Listing
from lineage_backend.store.catalog import search_index
from lineage_backend.store.catalog.search_index import SearchHit, SearchQuery
from lineage_backend.store.connection.generations import View
from . import words

_COMPARED_TAIL = 24


class Matching(Enum):
    # On the index of tables, dashboards, users and features.
    WORDS = auto()
    WORDS_WITH_TYPOS = auto()
    PART_OF_TITLE = auto()
    # On the names of datasets and jobs in the graph.
    PART_OF_NAME = auto()
    SIMILAR_NAME = auto()


def find(view: View, query: SearchQuery, *attempts: Matching) -> Listing[SearchHit]:
    """Return the hits of the first attempt that has any."""
    found = (_attempt(view, query, matching) for matching in attempts)
    return next((hits for hits in found if hits.total), Listing([], 0))


def _attempt(view: View, query: SearchQuery, matching: Matching) -> Listing[SearchHit]:
    if matching is Matching.PART_OF_NAME:
        return search_index.matching(view, "part_of_name", query._replace(text=query.text.strip()))
    asked, query = words.asked(query.text), query._replace(text=query.text.strip().lower())
    if matching is Matching.SIMILAR_NAME:
        tail = query.text[-_COMPARED_TAIL:]
        fragments = [tail[start : start + 3] for start in range(max(1, len(tail) - 2))]
        return search_index.matching(view, "similar_name", query, fragments=fragments)
    # Text with no letter or digit has no words to look for.
    if matching is Matching.PART_OF_TITLE or (matching is Matching.WORDS and not asked):
        return search_index.matching_documents(view, "part_of_title", query)
    if lucene := words.query_for(asked, misspelled=matching is Matching.WORDS_WITH_TYPOS):
        return search_index.matching_documents(view, "words", query, lucene=lucene)
    return Listing([], 0)
