"""The health check, in the shape of Amundsen's."""

from flask import Response
from flask_smorest import Blueprint
from marshmallow import Schema, fields, validate

from lineage_backend.api.errors import unavailable
from lineage_backend.api.replies import json_reply
from lineage_backend.api.service import service
from lineage_backend.errors import Unavailable
from lineage_backend.store.migrations import stored_format

blueprint = Blueprint("Health", __name__, description="Whether the service can answer.")


class HealthSchema(Schema):
    status = fields.String(required=True, validate=validate.OneOf(["ok", "fail"]))
    checks = fields.Dict(required=True)
    message = fields.String()


@blueprint.route("/healthcheck")
@blueprint.alt_response(503, schema=HealthSchema)
@blueprint.response(200, HealthSchema)
def get_health() -> Response:
    """Ask Neo4j a question, and say whether it answered."""
    try:
        stored_format(service().database)
    except Unavailable as error:
        return unavailable(error, status="fail", checks={"neo4j": {"status": "fail"}})
    return json_reply({"status": "ok", "checks": {"neo4j": {"status": "ok"}}})
