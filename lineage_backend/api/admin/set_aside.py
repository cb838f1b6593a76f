"""The acknowledged events that could not be applied."""

from marshmallow import Schema, fields, validate
from msgspec import Struct

from lineage_backend.core.errors import UnknownName
from lineage_backend.core.roles import Role
from lineage_backend.store import backlog
from lineage_backend.store.backlog import SetAsideEvent
from ..arguments import filled_text
from ..middleware.access import needs
from ..routes import Routes
from ..service import service

routes = Routes("Set aside", "docs/guides/operations.md", "/api/v1/set-aside")

_PAGE = 1000


class PageArguments(Schema):
    limit = fields.Integer(load_default=_PAGE, validate=validate.Range(1, _PAGE))
    after = filled_text("The last id of the page before.")


class RetryArguments(Schema):
    id = filled_text("Of one event; by default, up to 1,000 of them.")


class Retried(Struct):
    applied: int
    failed: list[SetAsideEvent]


@routes.endpoint("", query=PageArguments, under="events")
@needs(Role.ADMIN)
def list_set_aside(limit: int, after: str = "") -> list[SetAsideEvent]:
    """List them with their reasons, by event time."""
    service().catch_up()
    return backlog.list_set_aside(service().database, limit, after)


@routes.endpoint("/retry", methods=["POST"], query=RetryArguments)
@needs(Role.ADMIN)
def retry_set_aside(**given: str) -> Retried:
    """Try to apply them again, and wait for the outcome."""
    database = service().database
    ids = list(given.values()) or [each.id for each in backlog.list_set_aside(database, _PAGE)]
    if not (waiting := backlog.put_back(database, ids)) and given:
        raise UnknownName(f"id: no event {given['id']!r} is set aside.")
    faults = service().backlog.await_outcomes(waiting, service().limits.wait_seconds)
    failed = [SetAsideEvent(event_id, fault) for event_id, fault in faults.items() if fault]
    return Retried(len(faults) - len(failed), failed)
