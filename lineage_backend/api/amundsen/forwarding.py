"""With a team's own metadata service behind it, this one answers only what that one cannot."""

from flask import Flask, Response, current_app, request
from flask.typing import ResponseReturnValue

from lineage_backend.catalog.lookup import current_key
from lineage_backend.core.errors import UnknownName
from ..body import received_body
from ..service import service
from . import dashboards, edits, features, home, lineage, tables, users
from .common import TABLE
from .metadata_service import UpstreamMetadataService

_PASSED_ON = {module.routes.name for module in (tables, dashboards, features, edits, users, home)}
_ONLY_OURS = (
    "/api/v1/",
    "/api/v2beta/",
    "/api/lineage",
    "/openapi/",
    "/v2/",
    "/metrics",
    "/livez",
    "/readyz",
)


def forward_to(app: Flask, upstream: UpstreamMetadataService) -> None:
    @app.before_request
    def forward() -> ResponseReturnValue | None:
        upstream.refuse_a_loop(request)
        if request.blueprint == lineage.routes.name:
            return _lineage(upstream)
        if request.url_rule is None:
            return None if request.path.startswith(_ONLY_OURS) else _passed_on(upstream)
        if request.blueprint not in _PASSED_ON:
            return None
        if (key := _table_key()) and request.url_rule.rule == TABLE:
            page = _passed_on(upstream)
            return None if page.status_code == 404 else page
        if key and service().ask(current_key, key) and not upstream.has(key, request):
            return None
        return _passed_on(upstream)


def _lineage(upstream: UpstreamMetadataService) -> ResponseReturnValue:
    """The frontend fails on a 404, so a table that only they have gets their lineage, or none."""
    try:
        return current_app.dispatch_request()
    except UnknownName:
        if (reply := _passed_on(upstream)).status_code == 200:
            return reply
        if (key := _table_key()) and upstream.has(key, request):
            return lineage.no_lineage(key, (request.view_args or {}).get("name"))
        raise


def _passed_on(upstream: UpstreamMetadataService) -> Response:
    with received_body() as body:
        return upstream.answer(request, body)


def _table_key() -> str | None:
    is_of_table = request.url_rule and request.url_rule.rule.startswith(TABLE)
    return request.view_args["key"] if is_of_table and request.view_args else None
