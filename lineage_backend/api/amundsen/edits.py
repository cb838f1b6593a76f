"""Descriptions, tags, badges and owners. PUT adds one, and DELETE takes it away."""

from functools import partial

from flask import Response, request
from marshmallow import Schema, fields
from msgspec import Struct
from werkzeug.exceptions import NotAcceptable

from lineage_backend.amundsen.resources import Edit, EditField
from lineage_backend.catalog import editing
from lineage_backend.catalog.annotations import DEFAULT_TAG
from lineage_backend.catalog.editing import EditTarget
from lineage_backend.core.errors import Conflict
from ..arguments import filled_text
from ..body import read_request
from ..routes import Routes, json_reply
from ..service import service
from .common import COLUMN, TABLE

routes = Routes("Amundsen edits", "What people write wins.")

CHANGES = ["PUT", "DELETE"]
_OWNED = (TABLE, "/dashboard/<path:key>", "/feature/<path:key>")
_DESCRIBED = (*_OWNED, COLUMN, "/type_metadata/<path:key>")


class Description(Struct):
    description: str | None


class Done(Struct):
    message: str


class TagArguments(Schema):
    tag_type = fields.String(load_default=DEFAULT_TAG)


class BadgeArguments(Schema):
    category = filled_text("Such as `table_status`.", required=True)


@routes.endpoint(*(f"{each}/description" for each in _DESCRIBED))
def get_description(key: str, name: str | None = None) -> Description:
    """Give the description that the page shows."""
    return Description(service().ask(editing.annotations_of, _target(key, name)).description)


@routes.endpoint(*(f"{each}/description" for each in _DESCRIBED), methods=["PUT"])
@routes.response(200)
def put_description(key: str, name: str | None = None) -> Response:
    """Take `{"description": "..."}`. With null, databuilder's or an event's shows again."""
    edit = Edit("description", value=read_request(Description).description)
    service().edit(partial(editing.write, _target(key, name), edit))
    return json_reply(None)


@routes.endpoint(
    *(f"{each}/tag/<path:tag>" for each in _OWNED), methods=CHANGES, query=TagArguments
)
def change_tag(key: str, tag: str, tag_type: str) -> Done:
    """Add or remove a tag."""
    target = _target(key)
    if tag_type == "badge" and request.method == "PUT":
        raise NotAcceptable("tag_type: a badge is no tag; use /badge/<name>?category=")
    if tag_type == "owner" and target.label == "Feature":
        raise Conflict("tag_type: a feature's owner tags cannot be edited")
    return change(target, "tag", tag, tag_type or DEFAULT_TAG)


@routes.endpoint(
    *(f"{each}/badge/<badge>" for each in _DESCRIBED), methods=CHANGES, query=BadgeArguments
)
def change_badge(key: str, badge: str, category: str, name: str | None = None) -> Done:
    """Add or remove a badge."""
    return change(_target(key, name), "badge", badge, category)


@routes.endpoint(*(f"{each}/owner/<path:owner>" for each in _OWNED), methods=CHANGES)
def change_owner(key: str, owner: str) -> Done:
    """Add or remove an owner."""
    return change(_target(key), "owner", owner)


def change(target: EditTarget, field: EditField, name: str, value: str = "") -> Done:
    adds = request.method == "PUT"
    edit = Edit(field, name, value if adds else None)
    service().edit(partial(editing.write, target, edit))
    return Done(f"The {field} {name!r} is {'added to' if adds else 'removed from'} {target.key}.")


def _target(key: str, column: str | None = None) -> EditTarget:
    return EditTarget(request.path.split("/")[1].title(), key, column)
