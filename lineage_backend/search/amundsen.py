"""The search of Amundsen's frontend."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from lineage_backend.amundsen.resources import LISTED
from lineage_backend.core.retention import RetentionSettings
from lineage_backend.search import words
from lineage_backend.search.documents import FILTERS, Searchable, searchables
from lineage_backend.store import search_index
from lineage_backend.store.catalog import Page
from lineage_backend.store.generations import View
from lineage_backend.store.search_index import Wanted

ResourceType = Literal["table", "dashboard", "user", "feature"]

_PAGE_SIZE = 10
_HIGHLIGHTED_PARTS = 10
# The frontend and Amundsen's search service call a feature's fields by different names.
_SYNONYMS = {"tags": "tag", "group": "feature_group", "feature_name": "name"}


class Filter(Struct, frozen=True):
    name: str
    values: Annotated[list[Annotated[str, Meta(max_length=1000)]], Meta(max_length=200)]
    operation: Literal["OR", "AND"] = "OR"


class Highlighting(Struct, frozen=True):
    enable_highlight: bool = False


class Search(Struct, frozen=True):
    query_term: str
    resource_types: list[ResourceType] = []
    page_index: Annotated[int, Meta(ge=0, le=1_000_000)] | None = 0
    results_per_page: Annotated[int, Meta(ge=0, le=1000)] | None = _PAGE_SIZE
    filters: Annotated[list[Filter], Meta(max_length=50)] = []
    highlight_options: dict[str, Highlighting] | None = None

    @property
    def page(self) -> Page:
        size = _PAGE_SIZE if self.results_per_page is None else self.results_per_page
        return Page(size, size * (self.page_index or 0))


def results_of(view: View, search: Search, retention: RetentionSettings) -> dict[str, object]:
    labels = [kind.title() for kind in search.resource_types] or LISTED
    return {label.lower(): _results(view, label, search, retention) for label in labels}


def _results(
    view: View, label: str, search: Search, retention: RetentionSettings
) -> dict[str, object]:
    text, asked = search.query_term.strip().lower(), words.asked(search.query_term)
    filters = _patterns(label, search.filters)
    wanted = Wanted(text, words.query_for(asked), filters, retention.hidden_until())
    total, keys = search_index.search(view, label, wanted, search.page)
    if not total and (loosely := words.query_for(asked, misspelled=True)):
        total, keys = search_index.search(view, label, wanted._replace(query=loosely), search.page)
    options = (search.highlight_options or {}).get(label.lower(), Highlighting())
    marked = asked if options.enable_highlight else []
    results = [
        document.result
        | {
            "key": document.key,
            "resource_type": label.lower(),
            "tag": sorted(document.notes.shown_tags),
            "highlight": _highlight(document, marked),
        }
        for document in searchables(view, label, keys)
    ]
    return {"results": results, "total_results": total}


def _patterns(label: str, filters: list[Filter]) -> list[str]:
    """The frontend sends the filters of every kind at once, so one of another kind is no error."""
    patterns = []
    for each in filters:
        field, values = _SYNONYMS.get(each.name, each.name), list(filter(None, each.values))
        if field in FILTERS[label] and values:
            groups = [values] if each.operation == "OR" else [[value] for value in values]
            patterns += [words.facet_pattern(field, group) for group in groups]
    return patterns


def _highlight(document: Searchable, asked: list[str]) -> dict[str, list[str]]:
    description = document.notes.description or ""
    parts = {"name": document.names[:1], "description": [description], **document.parts}
    found = {}
    for field, texts in parts.items() if asked else ():
        marked = (words.highlighted(text, asked) for text in texts)
        if matching := [html for html, matches in marked if matches][:_HIGHLIGHTED_PARTS]:
            found[field] = matching
    # The frontend shows a description as HTML unless it has a highlight to show instead.
    if (
        "description" not in found
        and (html := words.highlighted(description, [])[0]) != description
    ):
        found["description"] = [html]
    return found
