"""Users, and what they follow, own and read."""

from functools import partial

from flask import Response
from flask_smorest import Blueprint

from lineage_backend.api.amundsen.edits import CHANGES, change
from lineage_backend.api.amundsen.routing import DoneSchema, answers
from lineage_backend.api.body import read_request
from lineage_backend.api.replies import json_reply
from lineage_backend.api.service import service
from lineage_backend.catalog import editing, users
from lineage_backend.catalog.editing import EditTarget
from lineage_backend.catalog.shapes import User
from lineage_backend.core.errors import BadInput
from lineage_backend.search import lists

blueprint = Blueprint("Amundsen users", __name__, url_prefix="/user", description="People.")

_SUMMARIES = (
    "`table` and `dashboard`: Amundsen's `PopularTableSchema` and `DashboardSummarySchema`."
)


@blueprint.route("")
@blueprint.response(200, {"type": "array", "items": {"type": "object"}})
def list_users() -> Response:
    """List the active users."""
    return json_reply(service().ask_entries(lists.active_users))


@blueprint.route("", methods=["PUT"])
@answers(blueprint, "Amundsen's `UserSchema`; 201 for a new user.")
def put_user() -> Response:
    """Take a user, and set the fields that it gives."""
    user, is_new = service().database.transact(partial(editing.put_user, read_request(User)))
    return json_reply(user, 201 if is_new else 200)


@blueprint.route("/<path:user_id>")
@answers(blueprint, "Amundsen's `UserSchema`.")
def get_user(user_id: str) -> Response:
    """Describe a user."""
    return json_reply(service().ask_entries(users.user_page, user_id))


@blueprint.route("/<path:user_id>/follow/")
@answers(blueprint, _SUMMARIES)
def list_followed(user_id: str) -> Response:
    """List a user's bookmarks."""
    return json_reply(service().ask(lists.followed_by, user_id))


@blueprint.route("/<path:user_id>/own/")
@answers(blueprint, _SUMMARIES)
def list_owned(user_id: str) -> Response:
    """List what a user owns."""
    return json_reply(service().ask_entries(lists.owned_by, user_id))


@blueprint.route("/<path:user_id>/read/")
@answers(blueprint, "`table`: Amundsen's `PopularTableSchema`.")
def list_read(user_id: str) -> Response:
    """List the tables that a user reads most."""
    return json_reply({"table": service().ask(lists.read_by, user_id)})


@blueprint.route("/<user_id>/follow/<resource_type>/<path:key>", methods=CHANGES)
@blueprint.response(200, DoneSchema)
def change_followed(user_id: str, resource_type: str, key: str) -> Response:
    """Add or remove a bookmark."""
    return change(_subject(resource_type, key), "follow", user_id)


@blueprint.route("/<user_id>/own/<resource_type>/<path:key>", methods=CHANGES)
@blueprint.response(200, DoneSchema)
def change_owned(user_id: str, resource_type: str, key: str) -> Response:
    """Add or remove the user as an owner."""
    return change(_subject(resource_type, key), "owner", user_id)


def _subject(resource_type: str, key: str) -> EditTarget:
    if resource_type.title() not in ("Table", "Dashboard", "Feature"):
        raise BadInput(f"resource_type: must be table, dashboard or feature, not {resource_type!r}")
    return EditTarget(resource_type.title(), key)
