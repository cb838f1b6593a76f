"""Search, and lists of datasets."""

from marshmallow import fields

from lineage_backend.analysis.dashboards import references_to
from lineage_backend.analysis.jobs import jobs_matching
from lineage_backend.core.pages import Page, Sorting
from lineage_backend.search.browsing import browse, with_facts
from lineage_backend.search.suggestions import dashboards_matching, suggestions_for
from lineage_backend.store.catalog import listings
from lineage_backend.store.catalog.search_index import (
    TableFilter,
    has_unsearched_columns,
    owners_and_tags,
)
from lineage_backend.store.connection.generations import View
from lineage_backend_client.replies.datasets import DatasetList, DatasetSort, Matches
from ..arguments import ListArguments, described, filled_text, flag, limit_field, sort_field
from ..routes import Routes
from ..service import service

routes = Routes("Finding", "Search, and lists of datasets.", "/api/v1/graph", warns=True)


class MatchArguments(ListArguments):
    q = fields.String(load_default="")
    limit = limit_field(20, most=200)
    include_deleted = flag("Also find deleted datasets.")


class BrowseArguments(ListArguments):
    namespace = filled_text("As the replies spell it.")
    folder = fields.String(metadata=described("How the name starts, such as `dwh.mart.`."))
    owner = filled_text("One of its owners.")
    tag = filled_text("A tag of the dataset, or of one of its columns.")
    sort = sort_field(DatasetSort)
    descending = flag("Reverses `sort`.")


@routes.endpoint("/search", query=MatchArguments)
def get_matches(q: str, include_deleted: bool, **page: int) -> Matches:
    """Find datasets by their names, columns, descriptions and tags; and jobs, owners and tags."""
    return service().ask(_matches, q, Page(**page), include_deleted)


@routes.endpoint("/datasets", query=BrowseArguments)
def browse_datasets(
    limit: int, offset: int, sort: DatasetSort | None, descending: bool, **wanted: str
) -> DatasetList:
    """List datasets, by default by name, and count them by namespace, folder, owner and tag."""
    page, sorting = Page(limit, offset), Sorting(sort, descending)
    return service().ask(browse, TableFilter(**wanted), page, sorting)


def _matches(view: View, text: str, page: Page, include_deleted: bool) -> Matches:
    found, total = suggestions_for(view, text, page, include_deleted)
    datasets = with_facts(view, found)
    if not text.strip():
        return Matches(datasets, total, [], 0, [], [])
    jobs, (owners, tags) = (
        jobs_matching(view, listings.JobFilter(text), page),
        owners_and_tags(view, text.strip()),
    )
    owners = sorted({*owners, *listings.job_owners(view, text.strip())})
    labels = owners[: page.limit], tags[: page.limit]
    dashboards = references_to(view, dashboards_matching(view, text, page))
    return Matches(
        datasets, total, jobs.jobs, jobs.total, *labels, has_unsearched_columns(view), dashboards
    )
