"""The search box of Marquez's UI, when its "advanced search" is on."""

from typing import Any

from marshmallow import Schema, fields
from msgspec import Struct

from lineage_backend.catalog.jobs import brief_jobs
from lineage_backend.core.pages import Page
from lineage_backend.naming.names import JobName
from lineage_backend.search.suggestions import suggestions_for
from lineage_backend.store.catalog import listings
from lineage_backend.store.connection.generations import View
from ..routes import Routes
from ..service import service

routes = Routes(
    "Marquez's UI search",
    "As Marquez answers from OpenSearch.",
    "/api/v2beta/search",
    sort_keys=True,
)

_HITS = Page(10)


class TextArguments(Schema):
    q = fields.String(load_default="")


class Hit(Struct, rename={"event_type": "eventType"}):
    namespace: str
    name: str
    run_id: str
    event_type: str
    facets: dict[str, Any]


class Hits(Struct):
    """The UI needs a highlight for each hit, and shows it as HTML, so they are empty."""

    hits: list[Hit]
    highlights: list[dict[str, Any]]


@routes.endpoint("/jobs", query=TextArguments)
def search_jobs(q: str) -> Hits:
    """Find jobs by a part of their name."""
    hits = service().ask(_jobs, q.strip())
    return Hits(hits, [{} for _ in hits])


@routes.endpoint("/datasets", query=TextArguments)
def search_datasets(q: str) -> Hits:
    """Find datasets by their names, columns, descriptions and tags."""
    found = service().ask(suggestions_for, q, _HITS, False).items
    hits = [Hit(*each.name, "", "COMPLETE", each.schema.raw) for each, _ in found if each.in_events]
    return Hits(hits, [{} for _ in hits])


def _jobs(view: View, text: str) -> list[Hit]:
    names = [
        JobName(*job[:2]) for job in listings.find_jobs(view, listings.JobFilter(text), _HITS).items
    ]
    known = brief_jobs(view, names, only=[])
    return [
        Hit(*name, run.run_id if run else "/".join(name), run.state if run else "OTHER", {})
        for name in names
        if name in known
        for run in [known[name].summary.latest_run]
    ]
