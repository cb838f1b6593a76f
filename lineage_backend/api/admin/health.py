"""Liveness and readiness, in the shape of Amundsen's health check."""

from typing import Any, Literal

from flask import Response
from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import asdict

from lineage_backend.core.errors import Unavailable
from lineage_backend.store.connection.generations import read_generations
from lineage_backend.store.events.backlog import backlog_load
from ..middleware.access import needs
from ..middleware.errors import come_back, outage_message
from ..routes import Routes
from ..schemas import schema_of
from ..service import service

routes = Routes("Health", "Whether the service can answer.")


class Health(Struct, kw_only=True):
    message: str | UnsetType = UNSET
    status: Literal["ok", "fail"]
    checks: dict[str, Any]


@routes.endpoint("/livez")
@needs(None)
def get_liveness() -> Health:
    """Answer, whatever the state of Neo4j."""
    return Health(status="ok", checks={})


@routes.endpoint("/readyz", "/healthcheck")
@routes.alt_response(503, schema=schema_of(Health))
@needs(None)
def get_readiness() -> Health | Response:
    """Say whether Neo4j answers, with a graph in a format that this program knows.

    It also fails while an event has waited so long that queries do. A full disk shows in the body.
    """
    disk = service().disk
    checks: dict[str, Any] = {"disk": disk.state()} if disk else {}
    try:
        read_generations(service().database).answering()
        (state, waited, _), most = backlog_load(service().database), service().limits.query_seconds
        checks["backlog"] = {"status": "fail" if waited > most else "ok", **asdict(state)}
    except Unavailable as error:
        checks = {"neo4j": {"status": "fail"}} | checks
        return come_back(Health(message=outage_message(error), status="fail", checks=checks))
    checks = {"neo4j": {"status": "ok"}} | checks
    if waited > most:
        message = f"The backlog does not move: an event has waited {waited:.0f} s to be applied."
        return come_back(Health(message=message, status="fail", checks=checks))
    return Health(status="ok", checks=checks)
