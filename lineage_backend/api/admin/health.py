"""Liveness and readiness, in the shape of Amundsen's health check."""

from flask import Response
from flask_smorest import Blueprint
from marshmallow import Schema, fields, validate

from lineage_backend.api.middleware.access import needs
from lineage_backend.api.middleware.errors import unavailable
from lineage_backend.api.replies import json_reply
from lineage_backend.api.service import service
from lineage_backend.core.errors import Unavailable
from lineage_backend.store.generations import read_generations

blueprint = Blueprint("Health", __name__, description="Whether the service can answer.")


class HealthSchema(Schema):
    status = fields.String(required=True, validate=validate.OneOf(["ok", "fail"]))
    checks = fields.Dict(required=True)
    message = fields.String()


@blueprint.route("/livez")
@blueprint.response(200, HealthSchema)
@needs(None)
def get_liveness() -> Response:
    """Answer, whatever the state of Neo4j."""
    return json_reply({"status": "ok", "checks": {}})


@blueprint.route("/healthcheck")
@blueprint.route("/readyz")
@blueprint.alt_response(503, schema=HealthSchema)
@blueprint.response(200, HealthSchema)
@needs(None)
def get_readiness() -> Response:
    """Say whether Neo4j answers, with a graph in a format that this program knows."""
    try:
        read_generations(service().database).answering()
    except Unavailable as error:
        return unavailable(error, status="fail", checks={"neo4j": {"status": "fail"}})
    return json_reply({"status": "ok", "checks": {"neo4j": {"status": "ok"}}})
