"""Descriptions, tags, badges and owners. PUT adds one, and DELETE takes it away."""

from collections.abc import Callable
from functools import partial
from typing import Any

from flask import Response, request
from flask_smorest import Blueprint
from marshmallow import Schema, fields
from msgspec import Struct
from werkzeug.exceptions import Conflict, NotAcceptable

from lineage_backend.amundsen.resources import Edit, EditField
from lineage_backend.api.amundsen.routing import COLUMN, TABLE, DoneSchema, answers
from lineage_backend.api.arguments import filled_text
from lineage_backend.api.body import read_request
from lineage_backend.api.replies import json_reply
from lineage_backend.api.service import service
from lineage_backend.catalog import editing
from lineage_backend.catalog.annotations import DEFAULT_TAG
from lineage_backend.catalog.editing import EditTarget

blueprint = Blueprint("Amundsen edits", __name__, description="What people write wins.")

CHANGES = ["PUT", "DELETE"]
_OWNED = (TABLE, "/dashboard/<path:key>", "/feature/<path:key>")
_DESCRIBED = (*_OWNED, COLUMN, "/type_metadata/<path:key>")


class _Description(Struct):
    description: str | None


class TagArguments(Schema):
    tag_type = fields.String(load_default=DEFAULT_TAG)


class BadgeArguments(Schema):
    category = filled_text("Such as `table_status`.", required=True)


def _routes(subjects: tuple[str, ...], ending: str, methods: list[str]) -> Callable[[Any], Any]:
    def register(view: Any) -> Any:
        for subject in subjects:
            blueprint.route(subject + ending, methods=methods)(view)
        return view

    return register


@_routes(_DESCRIBED, "/description", ["GET"])
@answers(blueprint, "`description`, which may be null.")
def get_description(key: str, name: str | None = None) -> Response:
    """Give the description that the page shows."""
    notes = service().ask(editing.annotations_of, _subject(key, name))
    return json_reply({"description": notes.description})


@_routes(_DESCRIBED, "/description", ["PUT"])
@blueprint.response(200)
def put_description(key: str, name: str | None = None) -> Response:
    """Take `{"description": "..."}`. With null, databuilder's or an event's shows again."""
    edit = Edit("description", value=read_request(_Description).description)
    service().database.transact(partial(editing.write, _subject(key, name), edit))
    return json_reply(None)


@_routes(_OWNED, "/tag/<path:tag>", CHANGES)
@blueprint.arguments(TagArguments, location="query", error_status_code=400)
@blueprint.response(200, DoneSchema)
def change_tag(arguments: dict[str, str], key: str, tag: str) -> Response:
    """Add or remove a tag."""
    subject, tag_type = _subject(key), arguments["tag_type"] or DEFAULT_TAG
    if tag_type == "badge" and request.method == "PUT":
        raise NotAcceptable("tag_type: a badge is no tag; use /badge/<name>?category=")
    if tag_type == "owner" and subject.label == "Feature":
        raise Conflict("tag_type: a feature's owner tags cannot be edited")
    return change(subject, "tag", tag, tag_type)


@_routes(_DESCRIBED, "/badge/<badge>", CHANGES)
@blueprint.arguments(BadgeArguments, location="query", error_status_code=400)
@blueprint.response(200, DoneSchema)
def change_badge(
    arguments: dict[str, str], key: str, badge: str, name: str | None = None
) -> Response:
    """Add or remove a badge."""
    return change(_subject(key, name), "badge", badge, arguments["category"])


@_routes(_OWNED, "/owner/<path:owner>", CHANGES)
@blueprint.response(200, DoneSchema)
def change_owner(key: str, owner: str) -> Response:
    """Add or remove an owner."""
    return change(_subject(key), "owner", owner)


def change(subject: EditTarget, field: EditField, name: str, value: str = "") -> Response:
    adds = request.method == "PUT"
    edit = Edit(field, name, value if adds else None)
    service().database.transact(partial(editing.write, subject, edit))
    done = "added to" if adds else "removed from"
    return json_reply({"message": f"The {field} {name!r} is {done} {subject.key}."})


def _subject(key: str, column: str | None = None) -> EditTarget:
    return EditTarget(request.path.split("/")[1].title(), key, column)
