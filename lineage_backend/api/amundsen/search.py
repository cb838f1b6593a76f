"""The routes of Amundsen's search service that its frontend calls."""

from flask import Response
from flask_smorest import Blueprint
from msgspec import Struct

from lineage_backend.api.amundsen.routing import answers
from lineage_backend.api.body import read_request
from lineage_backend.api.middleware.access import needs
from lineage_backend.api.replies import json_reply
from lineage_backend.api.service import service
from lineage_backend.core.roles import Role
from lineage_backend.search import indexing
from lineage_backend.search.amundsen import ResourceType, Search, results_of

blueprint = Blueprint("Amundsen search", __name__, url_prefix="/v2", description="Full text.")


class _Update(Struct):
    resource_key: str
    resource_type: ResourceType


@blueprint.route("/search", methods=["POST"])
@answers(blueprint, "Amundsen's `SearchResponseSchema`.")
@needs(Role.READ)
def search() -> Response:
    """Take Amundsen's `SearchRequestSchema`, and find tables, dashboards, users and features."""
    asked = read_request(Search)
    results = service().ask_entries(results_of, asked, service().retention)
    page = {"page_index": asked.page_index or 0, "results_per_page": asked.page.limit}
    return json_reply({"msg": "Success", "status_code": 200, **page, "results": results})


@blueprint.route("/document", methods=["POST", "DELETE"])
@answers(blueprint, "`msg`.")
def update_document() -> Response:
    """Bring search up to date. The edit itself is what the metadata route has stored."""
    update = read_request(_Update)
    indexing.catch_up(service().database)
    return json_reply({"msg": f"Search is up to date for {update.resource_key}."})
