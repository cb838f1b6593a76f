"""The lists on the frontend's home page."""

from typing import Any

from flask import Response
from flask_smorest import Blueprint
from marshmallow import Schema, fields, validate

from lineage_backend.api.amundsen.routing import answers
from lineage_backend.api.arguments import about
from lineage_backend.api.replies import json_reply
from lineage_backend.api.service import service
from lineage_backend.catalog.shapes import Badge
from lineage_backend.search import lists
from lineage_backend.store import search_index

blueprint = Blueprint("Amundsen lists", __name__, description="What is popular, and in use.")


class PopularArguments(Schema):
    limit = fields.Integer(load_default=10, validate=validate.Range(0, 1000))
    types = fields.String(load_default="table", metadata=about("`table`, `dashboard`, or both."))


@blueprint.route("/popular_resources/")
@blueprint.route("/popular_resources/<path:user_id>")
@blueprint.arguments(PopularArguments, location="query", error_status_code=400)
@answers(blueprint, "`Table` and `Dashboard`: Amundsen's summaries of them.")
def list_popular(arguments: dict[str, Any], user_id: str | None = None) -> Response:
    """List what is read most; for a user, by those who read the same."""
    wanted = {kind.strip().title() for kind in arguments["types"].split(",")}
    found = {
        label: _popular(label, user_id, arguments["limit"]) if label in wanted else []
        for label in ("Table", "Dashboard")
    }
    return json_reply(found)


@blueprint.route("/popular_tables/")
@blueprint.route("/popular_tables/<path:user_id>")
@blueprint.arguments(PopularArguments(only=["limit"]), location="query", error_status_code=400)
@answers(blueprint, "`popular_tables`: Amundsen's `PopularTableSchema`.")
def list_popular_tables(arguments: dict[str, Any], user_id: str | None = None) -> Response:
    """List the tables that are read most, as older frontends ask for them."""
    return json_reply({"popular_tables": _popular("Table", user_id, arguments["limit"])})


@blueprint.route("/tags/")
@answers(blueprint, "`tag_usages`, each with `tag_name` and `tag_count`.")
def list_tags() -> Response:
    """List the tags in use."""
    counts = service().ask_entries(search_index.tag_counts, service().retention.hidden_until())
    return json_reply({"tag_usages": [{"tag_name": t, "tag_count": n} for t, n in counts.items()]})


@blueprint.route("/badges/")
@answers(blueprint, "`badges`, each Amundsen's `BadgeSchema`.")
def list_badges() -> Response:
    """List the badges in use."""
    return json_reply(
        {"badges": [Badge(*each) for each in service().ask_entries(search_index.badges)]}
    )


@blueprint.route("/latest_updated_ts")
@answers(blueprint, "`neo4j_latest_timestamp`, in seconds; 204 if nothing is stored.")
def get_last_update() -> Response:
    """Give the time of the latest event or load."""
    time = service().ask(lists.last_updated)
    return Response(status=204) if time is None else json_reply({"neo4j_latest_timestamp": time})


def _popular(label: str, user: str | None, limit: int) -> lists.Summaries:
    return service().ask_entries(lists.popular, label, user, limit, service().retention)
