"""Events in, and out again."""

from flask import Response
from flask_smorest import Blueprint

from lineage_backend.api.admin import metrics
from lineage_backend.api.body import received_body
from lineage_backend.api.middleware.access import needs
from lineage_backend.api.native import event_schemas as schemas
from lineage_backend.api.replies import json_reply, streamed_lines
from lineage_backend.api.service import service
from lineage_backend.core.errors import BadInput, TooLarge
from lineage_backend.core.roles import Role
from lineage_backend.ingest import intake
from lineage_backend.openlineage.documents import array_documents, on_one_line, single_document
from lineage_backend.openlineage.parse import parse_event
from lineage_backend.store.event_log import event_texts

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
    try:
        with received_body() as body:
            event = parse_event(single_document(body), service().limits)
            intake.log_warnings(event)
            service().store(event)
    except (BadInput, TooLarge):
        metrics.count_events(rejected=1)
        raise
    metrics.count_events(accepted=1)
    return json_reply({"warnings": event.warnings})


@blueprint.route("/api/v1/lineage/batch", methods=["POST"])
@blueprint.doc(requestBody=schemas.request_body(schemas.EventSchema(many=True)))
@blueprint.alt_response(204, description="All are stored, with no warning.", success=True)
@blueprint.response(200, schemas.BatchReportSchema)
def post_batch() -> Response:
    """Store an array of events.

    Good events are kept. Bad ones, and warnings, are listed by their index, from 0.
    """
    with received_body() as body:
        report = intake.take(array_documents(body), service().writer)
    metrics.count_events(accepted=report.received - len(report.failed), rejected=len(report.failed))
    if not report.failed and not report.warnings:
        return Response(status=204)
    return json_reply(_batch_reply(report))


@blueprint.route("/api/v1/events/export")
@blueprint.response(200, schemas.EventSchema, content_type="application/x-ndjson")
@needs(Role.ADMIN)
def export_events() -> Response:
    """List every stored event as it was received, one a line, by event time."""
    texts = event_texts(service().database)
    return streamed_lines(f"{on_one_line(text)}\n".encode() for text in texts)


def _batch_reply(report: intake.Report) -> dict[str, object]:
    received, failed, warnings = report
    retriable = sum(failure.retriable for failure in failed.values())
    return {
        "status": "partial_success" if failed else "success",
        "summary": {
            "received": received,
            "successful": received - len(failed),
            "failed": len(failed),
            "retriable": retriable,
            "non_retriable": len(failed) - retriable,
        },
        "failed_events": [{"index": index, **each._asdict()} for index, each in failed.items()],
        "warnings": [{"index": index, "message": text} for index, text in warnings],
    }
