"""Rebuilding the graph from the stored events. The caller takes each step."""

from flask import Response
from flask_smorest import Blueprint
from marshmallow import Schema, fields, validate

from lineage_backend.api.middleware.access import needs
from lineage_backend.api.replies import json_reply
from lineage_backend.api.service import service
from lineage_backend.core.roles import Role
from lineage_backend.ingest import replay
from lineage_backend.search import indexing

blueprint = Blueprint(
    "Replay", __name__, url_prefix="/api/v1/replay", description="Rebuild all that is derived."
)


class ProgressSchema(Schema):
    phase = fields.String(required=True, validate=validate.OneOf(["building", "clearing", "done"]))
    replayed = fields.Integer(required=True)
    events = fields.Integer(required=True)


@blueprint.route("", methods=["POST"])
@blueprint.response(200, ProgressSchema)
@needs(Role.ADMIN)
def start_replay() -> Response:
    """Begin a replay, unless one is under way. The graph answers as before until it is built."""
    return json_reply(replay.start(service().database)._asdict())


@blueprint.route("/step", methods=["POST"])
@blueprint.response(200, ProgressSchema)
@needs(Role.ADMIN)
def step_replay() -> Response:
    """Do the next part of the replay. Call this until `phase` is `done`."""
    return json_reply(replay.step(service().database, indexing.write_some)._asdict())
