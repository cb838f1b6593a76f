"""Events in, and out again."""

import logging
from collections.abc import Iterator
from itertools import chain, islice

from flask import Response
from flask_smorest import Blueprint

from lineage_backend.api import event_schemas as schemas
from lineage_backend.api.body import body_of_events
from lineage_backend.api.replies import json_reply
from lineage_backend.api.service import service
from lineage_backend.errors import BadInput
from lineage_backend.events.documents import array_documents, on_one_line, single_document
from lineage_backend.events.model import Event
from lineage_backend.events.parse import parse_event
from lineage_backend.store.event_log import event_texts

_log = logging.getLogger(__name__)

blueprint = Blueprint("OpenLineage", __name__, description="Events in, and out again.")


@blueprint.route("/openapi/openlineage/api/v1/lineage", methods=["POST"])
@blueprint.route("/api/lineage", methods=["POST"])
@blueprint.route("/api/v1/openlineage/lineage", methods=["POST"])
@blueprint.route("/api/v1/lineage", methods=["POST"])
@blueprint.doc(requestBody=schemas.request_body(schemas.EventSchema()))
@blueprint.response(200, schemas.AcceptedSchema)
def post_event() -> Response:
    """Store one event.

    The reply comes once the event is durable and visible to queries. The body may be gzip.
    """
    with body_of_events() as body:
        event = parse_event(single_document(body))
        _log_warnings(event)
        service().store(event)
    return json_reply({"warnings": event.warnings})


@blueprint.route("/api/v1/lineage/batch", methods=["POST"])
@blueprint.doc(requestBody=schemas.request_body(schemas.EventSchema(many=True)))
@blueprint.alt_response(204, description="All are stored, with no warning.", success=True)
@blueprint.response(200, schemas.BatchReportSchema)
def post_batch() -> Response:
    """Store an array of events.

    Good events are kept. Bad ones, and warnings, are listed by their index, from 0.
    """
    events, failed = {}, {}
    with body_of_events() as body:
        for index, document in enumerate(array_documents(body)):
            try:
                events[index] = parse_event(document)
            except BadInput as error:
                failed[index] = {"index": index, "reason": str(error), "retriable": False}
            else:
                _log_warnings(events[index])
        failures = service().writer.write(list(events.values()))
    for index, event in events.items():
        if event.id in failures:
            failed[index] = {"index": index, "reason": failures[event.id], "retriable": True}
    warnings = [{"index": i, "message": text} for i, e in events.items() for text in e.warnings]
    if not failed and not warnings:
        return Response(status=204)
    return json_reply(_batch_report(len(events.keys() | failed.keys()), failed, warnings))


@blueprint.route("/api/v1/events/export")
@blueprint.response(200, schemas.EventSchema, content_type="application/x-ndjson")
def export_events() -> Response:
    """List every stored event as it was received, one a line, by event time."""
    lines: Iterator[str] = (f"{on_one_line(text)}\n" for text in event_texts(service().database))
    # Reading the first before the headers go out lets an outage be a 503.
    return Response(chain(list(islice(lines, 1)), lines), mimetype="application/x-ndjson")


def _log_warnings(event: Event) -> None:
    if event.warnings:
        # As a repr, so that names from the event cannot forge a line of the log.
        _log.warning("Event of job %r: %r", event.job and event.job.name.name, event.warnings)


def _batch_report(
    received: int, failed: dict[int, dict[str, object]], warnings: list[dict[str, object]]
) -> dict[str, object]:
    retriable = sum(1 for failure in failed.values() if failure["retriable"])
    return {
        "status": "partial_success" if failed else "success",
        "summary": {
            "received": received,
            "successful": received - len(failed),
            "failed": len(failed),
            "retriable": retriable,
            "non_retriable": len(failed) - retriable,
        },
        "failed_events": [failed[index] for index in sorted(failed)],
        "warnings": warnings,
    }
