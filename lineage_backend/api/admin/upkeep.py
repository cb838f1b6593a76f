"""An admin's routes: prune, backup and restore, and the targets of forwarding."""

from collections.abc import Iterator
from functools import partial
from typing import Any, Literal

import msgspec
from flask import Response
from flask_smorest import Blueprint
from marshmallow import Schema, fields, validate

from lineage_backend.api.arguments import Instant, about, filled_text
from lineage_backend.api.body import read_request
from lineage_backend.api.middleware.access import needs
from lineage_backend.api.replies import json_reply, streamed_lines
from lineage_backend.api.service import service
from lineage_backend.core.errors import LineageError
from lineage_backend.core.roles import Role
from lineage_backend.ingest.prune import Pruned, prune
from lineage_backend.store import backup, deliveries
from lineage_backend.store.backup_records import Record
from lineage_backend.store.generations import read_generations

blueprint = Blueprint("Upkeep", __name__, url_prefix="/api/v1", description="docs/operations.md")


class PruneArguments(Schema):
    before = Instant(required=True)
    dry_run = fields.Boolean(load_default=False)


class PrunedSchema(Schema):
    read = fields.Integer(required=True)
    events = fields.Integer(required=True)
    runs = fields.Integer(required=True)
    done = fields.Boolean(required=True)
    message = fields.String(metadata=about("Why it stopped before it was done."))


class RestorableSchema(Schema):
    empty = fields.Boolean(required=True)
    key_rules = fields.String(required=True, allow_none=True)


class TargetSchema(Schema):
    name = fields.String(required=True)
    waiting = fields.Integer(required=True)
    refused = fields.Integer(required=True)
    fault = fields.String(required=True, allow_none=True)


class TargetsSchema(Schema):
    targets = fields.List(fields.Nested(TargetSchema), required=True)


class TargetArguments(Schema):
    name = filled_text("Of the target.", required=True)
    action = fields.String(required=True, validate=validate.OneOf(["skip", "forget"]))


@blueprint.route("/prune", methods=["POST"])
@blueprint.arguments(PruneArguments, location="query", error_status_code=400)
@blueprint.response(200, PrunedSchema, content_type="application/x-ndjson")
@needs(Role.ADMIN)
def prune_events(arguments: dict[str, Any]) -> Response:
    """Remove the events before a time that later ones repeat. Each step gives a line."""
    return streamed_lines(_progress(prune(service().database, **arguments)))


@blueprint.route("/backup")
@blueprint.response(200, {"type": "object"}, content_type="application/x-ndjson")
@needs(Role.ADMIN)
def get_backup() -> Response:
    """List every loaded row, edit and event."""
    return streamed_lines(backup.lines(service().database))


@blueprint.route("/restore")
@blueprint.response(200, RestorableSchema)
@needs(Role.ADMIN)
def get_restorable() -> Response:
    """Say whether the store is empty, and which key rules it has."""
    database = service().database
    rules = read_generations(database).live_rules
    return json_reply({"empty": backup.is_empty(database), "key_rules": rules})


@blueprint.route("/restore", methods=["POST"])
@blueprint.response(204)
@needs(Role.ADMIN)
def restore_records() -> Response:
    """Take an array of a backup's nodes, links and edits. A replay must follow."""
    service().database.transact(partial(backup.restore, read_request(list[Record])))
    return Response(status=204)


@blueprint.route("/forwarding")
@blueprint.response(200, TargetsSchema)
@needs(Role.ADMIN)
def list_targets() -> Response:
    """Say how far each target has got."""
    return json_reply({"targets": [t._asdict() for t in deliveries.targets(service().database)]})


@blueprint.route("/forwarding", methods=["POST"])
@blueprint.arguments(TargetArguments, location="query", as_kwargs=True, error_status_code=400)
@blueprint.response(204)
@needs(Role.ADMIN)
def change_target(name: str, action: Literal["skip", "forget"]) -> Response:
    """Pass over the event that a target is stuck at, or forget the target."""
    deliveries.change(service().database, name, action)
    return Response(status=204)


def _progress(steps: Iterator[Pruned]) -> Iterator[bytes]:
    def line(**more: object) -> bytes:
        return msgspec.json.encode(so_far._asdict() | more) + b"\n"

    so_far = Pruned()
    try:
        for step in steps:
            so_far = step
            yield line(done=False)
    except LineageError as error:
        if not so_far.read:
            raise
        yield line(done=False, message=str(error))
    else:
        yield line(done=True)
