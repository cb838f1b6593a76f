"""What to offer someone who is typing a dataset's name, or has mistyped one."""

from collections import Counter

from lineage_backend.catalog.dataset import Dataset
from lineage_backend.catalog.datasets import datasets_with_keys
from lineage_backend.core.errors import UnknownDataset, UnknownName
from lineage_backend.core.pages import Listing, Page
from lineage_backend.core.times import END_OF_TIME
from lineage_backend.naming.near_matches import near_matches
from lineage_backend.store.catalog import search_index
from lineage_backend.store.catalog.search_index import SearchQuery
from lineage_backend.store.connection.generations import View
from .find import Matching, find

_CANDIDATES = 50


def suggestions_for(
    view: View, text: str, page: Page, include_deleted: bool
) -> Listing[tuple[Dataset, str | None]]:
    """Return datasets, each with its closest column if that matches and its name does not.

    With no text, the most used come first.
    """
    hidden_until = -END_OF_TIME if include_deleted else view.retention.hidden_until()
    end = page.offset + page.limit
    query = SearchQuery(text, "Table", Page(end), hidden_until=hidden_until)
    text = text.strip().lower()
    hits = find(view, query, Matching.WORDS, Matching.PART_OF_TITLE, Matching.WORDS_WITH_TYPOS)
    popular = [] if text else search_index.popular(view, "Table", end, hidden_until)
    keys = list(dict.fromkeys(popular + [hit.key for hit in hits.items]))[page.offset : end]
    found = [(each, _closest_column(each, text)) for each in datasets_with_keys(view, keys)]
    return Listing(found, hits.total)


def dashboards_matching(view: View, text: str, page: Page) -> list[str]:
    hits = find(view, SearchQuery(text, "Dashboard", page), Matching.WORDS, Matching.PART_OF_TITLE)
    return [hit.key for hit in hits.items]


def datasets_near(view: View, unknown: UnknownDataset) -> UnknownName:
    """Add the datasets that may have been meant. A shared name comes with its namespace."""
    hits = find(view, SearchQuery(unknown.asked, "Table", Page(_CANDIDATES)), Matching.SIMILAR_NAME)
    by_key = {hit.key: hit for hit in hits.items}
    compared = [(key if unknown.is_key else hit.name, key) for key, hit in by_key.items()]
    near = [by_key[key] for key in near_matches(unknown.asked, compared)]
    counts = Counter(hit.name for hit in near)
    names = [h.name if counts[h.name] == 1 else f"{h.name} ({h.namespace})" for h in near]
    return UnknownName(str(unknown), [hit.key for hit in near], names)


def _closest_column(dataset: Dataset, text: str) -> str | None:
    columns = [] if text in dataset.name.name.lower() else dataset.columns
    return min((c.name for c in columns if text in c.name.lower()), key=len, default=None)
