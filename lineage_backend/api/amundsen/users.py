"""Users, and what they follow, own and read."""

from functools import partial

from flask import Response

from lineage_backend.catalog import editing
from lineage_backend.catalog.dataset import TableSummary
from lineage_backend.catalog.editing import EditTarget
from lineage_backend.catalog.users import User, user_page
from lineage_backend.core.errors import BadInput
from lineage_backend.search import lists
from lineage_backend.search.lists import ResourceLists
from ..body import read_request
from ..routes import Routes, json_reply
from ..service import service
from .edits import CHANGES, Done, change

routes = Routes("Amundsen users", "People.", "/user")


@routes.endpoint("")
def list_users() -> list[User]:
    """List the active users."""
    return service().ask(lists.active_users)


@routes.endpoint("", methods=["PUT"])
def put_user() -> User | Response:
    """Take a user, and set the fields that it gives. A new user gets 201."""
    user, is_new = service().edit(partial(editing.put_user, read_request(User)))
    return json_reply(user, 201) if is_new else user


@routes.endpoint("/<path:user_id>")
def get_user(user_id: str) -> User:
    """Describe a user."""
    return service().ask(user_page, user_id)


@routes.endpoint("/<path:user_id>/follow/")
def list_followed(user_id: str) -> ResourceLists:
    """List a user's bookmarks."""
    return service().ask(lists.followed_by, user_id)


@routes.endpoint("/<path:user_id>/own/")
def list_owned(user_id: str) -> ResourceLists:
    """List what a user owns."""
    return service().ask(lists.owned_by, user_id)


@routes.endpoint("/<path:user_id>/read/", under="table")
def list_read(user_id: str) -> list[TableSummary]:
    """List the tables that a user reads most."""
    return service().ask(lists.read_by, user_id)


@routes.endpoint("/<user_id>/follow/<resource_type>/<path:key>", methods=CHANGES)
def change_followed(user_id: str, resource_type: str, key: str) -> Done:
    """Add or remove a bookmark."""
    return change(_target(resource_type, key), "follow", user_id)


@routes.endpoint("/<user_id>/own/<resource_type>/<path:key>", methods=CHANGES)
def change_owned(user_id: str, resource_type: str, key: str) -> Done:
    """Add or remove the user as an owner."""
    return change(_target(resource_type, key), "owner", user_id)


def _target(resource_type: str, key: str) -> EditTarget:
    if resource_type.title() not in ("Table", "Dashboard", "Feature"):
        raise BadInput(f"resource_type: must be table, dashboard or feature, not {resource_type!r}")
    return EditTarget(resource_type.title(), key)
