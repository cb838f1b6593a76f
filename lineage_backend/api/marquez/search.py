"""Search by name, and the stored events."""

from typing import Any

from flask import Response
from flask_smorest import Blueprint
from marshmallow import fields

from lineage_backend.api.arguments import Instant, about, filled_text
from lineage_backend.api.marquez.paths import PREFIX
from lineage_backend.api.marquez.shapes import (
    CamelCase,
    NameSchema,
    PageArguments,
    Word,
    always,
    count,
    dumped,
    many,
)
from lineage_backend.api.middleware.access import needs
from lineage_backend.api.service import service
from lineage_backend.catalog.events import Window, events_in
from lineage_backend.catalog.namespaces import spellings
from lineage_backend.catalog.node_ids import node_id
from lineage_backend.core.roles import Role
from lineage_backend.store import catalog
from lineage_backend.store.catalog import Page, Search

blueprint = Blueprint("Search", __name__, url_prefix=PREFIX, description="Catalog.")


class _WindowArguments(PageArguments):
    before = Instant(load_default=None)
    after = Instant(load_default=None)


class SearchArguments(_WindowArguments):
    q = filled_text("A part of a name, in any letter case.", required=True)
    filter = Word("dataset", "job", load_default=None)
    sort = Word("name", "update_at", load_default="name")
    namespace = fields.String(load_default=None)
    limit = count(10)


class EventArguments(_WindowArguments):
    sort_direction = Word("desc", "asc", load_default="desc")


class ResultSchema(NameSchema):
    type = always(fields.String())
    updated_at = always(Instant(), "updated")
    node_id = always(fields.String(), lambda f: node_id(f.type.lower(), f.namespace, f.name))


class ResultsSchema(CamelCase):
    results = always(many(ResultSchema), lambda found: found)
    total_count = always(fields.Integer(metadata=about("Of this page, as in Marquez.")), len)


class EventPageSchema(CamelCase):
    events = always(fields.List(fields.Dict()), "items")
    total_count = always(fields.Integer(), "total")


@blueprint.route("/search")
@blueprint.arguments(SearchArguments, location="query", error_status_code=400)
@blueprint.response(200, ResultsSchema)
def search(given: dict[str, Any]) -> Response:
    """Find datasets and jobs by a part of their name, or of a second name."""
    wanted = Search(
        text=given["q"].strip(),
        type=given["filter"] and given["filter"].upper(),
        namespaces=spellings(given["namespace"]) if given["namespace"] else None,
        before=given["before"],
        after=given["after"],
        latest_first=given["sort"] == "update_at",
    )
    page = Page(given["limit"], given["offset"])
    return dumped(ResultsSchema, service().ask(catalog.search, wanted, page))


@blueprint.route("/events/<name_with_slashes:namespace>")
@blueprint.route("/events")
@blueprint.route("/events/lineage")
@blueprint.arguments(EventArguments, location="query", error_status_code=400)
@blueprint.response(200, EventPageSchema)
@needs(Role.ADMIN)
def list_events(given: dict[str, Any], namespace: str | None = None) -> Response:
    """List the stored events by their time; with a namespace, those of its jobs."""
    window = Window(given["after"], given["before"], namespace)
    page, newest_first = Page(given["limit"], given["offset"]), given["sort_direction"] == "desc"
    found = events_in(service().database, window, page, newest_first=newest_first)
    return dumped(EventPageSchema, found)
