"""Events in, and out again."""

from typing import Literal

from flask import Response
from msgspec import Struct

from lineage_backend.core.errors import BadInput, TooLarge
from lineage_backend.core.roles import Role
from lineage_backend.ingest import intake
from lineage_backend.openlineage.documents import array_documents, on_one_line, single_document
from lineage_backend.openlineage.parse import parse_event
from lineage_backend.store.event_log import event_texts
from ..admin import metrics
from ..body import received_body
from ..middleware.access import needs
from ..routes import Routes, streamed_lines
from ..service import service
from .event_schemas import EventSchema, request_body

routes = Routes("OpenLineage", "Events in, and out again.")

# Marquez's, OpenMetadata's, Gravitino's and DataHub's.
_PATHS = (
    "/api/v1/lineage",
    "/api/v1/openlineage/lineage",
    "/api/lineage",
    "/openapi/openlineage/api/v1/lineage",
)


class BatchSummary(Struct):
    received: int
    successful: int
    failed: int
    retriable: int
    non_retriable: int


class FailedEvent(Struct):
    index: int
    reason: str
    retriable: bool


class EventWarning(Struct):
    index: int
    message: str


class BatchReport(Struct):
    status: Literal["success", "partial_success"]
    summary: BatchSummary
    failed_events: list[FailedEvent]
    warnings: list[EventWarning]


@routes.endpoint(*_PATHS, methods=["POST"], under="warnings")
@routes.doc(requestBody=request_body(EventSchema()))
def post_event() -> tuple[str, ...]:
    """Store one event.

    The reply comes once the event is durable and visible to queries. The body may be gzip.
    """
    try:
        with received_body() as body:
            event = parse_event(single_document(body), service().limits)
            intake.log_warnings(event)
            service().store(event)
    except (BadInput, TooLarge):
        metrics.count_events(rejected=1)
        raise
    metrics.count_events(accepted=1)
    return event.warnings


@routes.endpoint("/api/v1/lineage/batch", methods=["POST"])
@routes.doc(requestBody=request_body(EventSchema(many=True)))
def post_batch() -> BatchReport | None:
    """Store an array of events.

    Good events are kept. Bad ones, and warnings, are listed by their index, from 0. With neither,
    the reply is 204.
    """
    with received_body() as body:
        received, failed, warnings = intake.take(array_documents(body), service().writer)
    accepted, retriable = received - len(failed), sum(each.retriable for each in failed.values())
    metrics.count_events(accepted=accepted, rejected=len(failed))
    if not failed and not warnings:
        return None
    return BatchReport(
        "partial_success" if failed else "success",
        BatchSummary(received, accepted, len(failed), retriable, len(failed) - retriable),
        [FailedEvent(index, *failure) for index, failure in failed.items()],
        [EventWarning(*warning) for warning in warnings],
    )


@routes.endpoint("/api/v1/events/export")
@routes.response(200, EventSchema, content_type="application/x-ndjson")
@needs(Role.ADMIN)
def export_events() -> Response:
    """List every stored event as it was received, one a line, by event time."""
    texts = event_texts(service().database)
    return streamed_lines(f"{on_one_line(text)}\n".encode() for text in texts)
