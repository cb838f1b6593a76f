"""The routes of Amundsen's search service that its frontend calls."""

from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import asdict

from lineage_backend.amundsen.resources import LISTED
from lineage_backend.catalog.dataset import Dataset
from lineage_backend.catalog.datasets import schema_descriptions
from lineage_backend.catalog.features import FeatureSummary
from lineage_backend.core.pages import Page
from lineage_backend.core.roles import Role
from lineage_backend.search import words
from lineage_backend.search.documents import FILTERS, Searchable, searchables
from lineage_backend.search.find import Matching, find
from lineage_backend.store.catalog.search_index import SearchQuery
from lineage_backend.store.connection.generations import View
from ..body import read_request
from ..middleware.access import needs
from ..routes import Routes
from ..service import service
from .common import badges_of, typed_tags

routes = Routes("Amundsen search", "Full text.", "/v2")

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


class SearchRequest(Struct, frozen=True):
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


class SearchResults(Struct):
    """As in Amundsen's own schema, each kind of resource has fields of its own."""

    results: list[dict[str, object]]
    total_results: int


class _Update(Struct):
    resource_key: str
    resource_type: ResourceType


class SearchReply(Struct):
    msg: str
    status_code: int
    page_index: int
    results_per_page: int
    results: dict[str, SearchResults]


@routes.endpoint("/search", methods=["POST"])
@needs(Role.READ)
def search() -> SearchReply:
    """Take Amundsen's `SearchRequestSchema`, and find tables, dashboards, users and features."""
    asked = read_request(SearchRequest)
    results = service().ask(results_of, asked)
    return SearchReply("Success", 200, asked.page_index or 0, asked.page.limit, results)


@routes.endpoint("/document", methods=["POST", "DELETE"], under="msg")
def update_document() -> str:
    """Bring search up to date. The edit itself is what the metadata route has stored."""
    update = read_request(_Update)
    service().ask(lambda view: view.guard.await_search())
    return f"Search is up to date for {update.resource_key}."


def results_of(view: View, search: SearchRequest) -> dict[str, SearchResults]:
    labels = [kind.title() for kind in search.resource_types] or LISTED
    return {label.lower(): _results(view, label, search) for label in labels}


def _results(view: View, label: str, search: SearchRequest) -> SearchResults:
    filters = _patterns(label, search.filters)
    query = SearchQuery(
        search.query_term, label, search.page, filters, view.retention.hidden_until()
    )
    hits, total = find(view, query, Matching.WORDS, Matching.WORDS_WITH_TYPOS)
    found = searchables(view, label, (hit.key for hit in hits))
    schemas = schema_descriptions(
        view, (f.resource for f in found if isinstance(f.resource, Dataset))
    )
    options = (search.highlight_options or {}).get(label.lower(), Highlighting())
    marked = words.asked(search.query_term) if options.enable_highlight else []
    results = []
    for each in found:
        tags, highlight = sorted(each.annotations.shown_tags), _highlight(each, marked)
        common = {
            "key": each.key,
            "resource_type": label.lower(),
            "tag": tags,
            "highlight": highlight,
        }
        results.append(common | _own_fields(each, schemas.get(each.key)))
    return SearchResults(results, total)


def _own_fields(found: Searchable, schema_description: str | None) -> dict[str, object]:
    resource, badges = found.resource, badges_of(found.annotations.badges)
    if isinstance(resource, Dataset):
        return asdict(resource.summary) | {
            "key": resource.key_parts.key,
            "table": resource.key_parts.table,
            "column": found.parts["columns"],
            "schema_description": schema_description,
            "last_updated_timestamp": resource.last_updated,
            "badges": badges,
        }
    if isinstance(resource, FeatureSummary):
        tags = typed_tags(found.annotations.tags)
        return asdict(resource) | {"badges": badges, "tags": tags, "feature_name": resource.name}
    return asdict(resource) | found.parts


def _patterns(label: str, filters: list[Filter]) -> list[str]:
    """The frontend sends the filters of every kind at once, so one of another kind is no error."""
    patterns = []
    for each in filters:
        field, values = _SYNONYMS.get(each.name, each.name), list(filter(None, each.values))
        if field in FILTERS[label] and values:
            groups = [values] if each.operation == "OR" else [[value] for value in values]
            patterns += [words.facet_pattern(field, group) for group in groups]
    return patterns


def _highlight(resource: Searchable, asked: list[str]) -> dict[str, list[str]]:
    description = resource.annotations.description or ""
    parts = {"name": resource.names[:1], "description": [description], **resource.parts}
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
