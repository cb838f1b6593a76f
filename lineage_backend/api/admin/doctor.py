"""What `lineage-backend doctor` asks the server."""

from flask import Response, request
from flask_smorest import Blueprint
from werkzeug.exceptions import BadGateway

from lineage_backend.analysis.doctor import store_report
from lineage_backend.api.replies import json_reply
from lineage_backend.api.service import service

blueprint = Blueprint("Doctor", __name__, description="Whether the two sides join.")


@blueprint.route("/api/v1/doctor")
@blueprint.response(200, {"type": "object"})
def get_checkup() -> Response:
    """Count the tables of events and of databuilder, and find the key rules that are missing."""
    theirs = service().own_service
    if theirs is None:
        return json_reply({"store": service().ask(store_report, None), "own_service": None})
    try:
        status = theirs.status("/healthcheck", request)
        store = service().ask(
            store_report, lambda key: theirs.status(f"/table/{key}", request) == 200
        )
        problem = None if status == 200 else f"{theirs.address}/healthcheck answers {status}."
    except BadGateway as error:
        store, problem = service().ask(store_report, None), error.description
    return json_reply({"store": store, "own_service": {"url": theirs.address, "problem": problem}})
