"""The bulk routes behind databuilder's publisher."""

from functools import partial

from flask import Response
from flask_smorest import Blueprint
from marshmallow import Schema, fields

from lineage_backend.amundsen.load_rows import Chunk, Removal
from lineage_backend.api.arguments import about
from lineage_backend.api.body import read_request
from lineage_backend.api.replies import json_reply
from lineage_backend.api.service import service
from lineage_backend.ingest import databuilder

blueprint = Blueprint(
    "Databuilder", __name__, url_prefix="/api/v1/databuilder", description="docs/databuilder.md"
)


class ReceiptSchema(Schema):
    changed = fields.Integer(required=True, metadata=about("Rows that said something new."))
    warnings = fields.List(fields.String(), required=True)


class StalenessSchema(Schema):
    kind = fields.String(required=True, metadata=about("`nodes` or `links`."))
    name = fields.String(required=True)
    total = fields.Integer(required=True)
    stale = fields.Integer(required=True)


class RemovalSchema(Schema):
    targets = fields.List(fields.Nested(StalenessSchema), required=True)


@blueprint.route("/rows", methods=["POST"])
@blueprint.response(200, ReceiptSchema)
def load_rows() -> Response:
    """Merge a chunk of `nodes` and `relations` under a `published_tag`, all or none."""
    receipt = service().database.transact(partial(databuilder.load, read_request(Chunk)))
    return json_reply(receipt._asdict())


@blueprint.route("/remove-stale", methods=["POST"])
@blueprint.response(200, RemovalSchema)
def remove_stale() -> Response:
    """Remove the `nodes` and `relations` with a tag before `published_tag`; 409 past the guard."""
    counts = databuilder.remove_stale(service().database, read_request(Removal))
    return json_reply({"targets": [each._asdict() for each in counts]})
