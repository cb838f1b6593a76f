"""With a team's own metadata service behind it, this one answers only what that one cannot."""

from flask import Flask, Response, current_app, request
from flask.typing import ResponseReturnValue

from lineage_backend.api.amundsen import edits, home, lineage, pages, users
from lineage_backend.api.amundsen.metadata_service import UpstreamMetadataService
from lineage_backend.api.amundsen.routing import TABLE
from lineage_backend.api.body import received_body
from lineage_backend.api.service import service
from lineage_backend.catalog.tables import current_key
from lineage_backend.core.errors import UnknownName

_THEIRS = {audience.blueprint.name for audience in (pages, edits, users, home)}
_ONLY_OURS = ("/api/v1/", "/api/lineage", "/openapi/", "/v2/", "/metrics", "/livez", "/readyz")


def forward_to(app: Flask, theirs: UpstreamMetadataService) -> None:
    @app.before_request
    def forward() -> ResponseReturnValue | None:
        theirs.refuse_a_loop(request)
        if request.blueprint == lineage.blueprint.name:
            return _lineage(theirs)
        if request.url_rule is None:
            return None if request.path.startswith(_ONLY_OURS) else _passed_on(theirs)
        if request.blueprint not in _THEIRS:
            return None
        if (key := _table_key()) and request.url_rule.rule == TABLE:
            page = _passed_on(theirs)
            return None if page.status_code == 404 else page
        if key and service().ask(current_key, key) and not theirs.has(key, request):
            return None
        return _passed_on(theirs)


def _lineage(theirs: UpstreamMetadataService) -> ResponseReturnValue:
    """The frontend fails on a 404, so a table that only they have gets their lineage, or none."""
    try:
        return current_app.dispatch_request()
    except UnknownName:
        if (reply := _passed_on(theirs)).status_code == 200:
            return reply
        if (key := _table_key()) and theirs.has(key, request):
            return lineage.no_lineage(key, (request.view_args or {}).get("name"))
        raise


def _passed_on(theirs: UpstreamMetadataService) -> Response:
    with received_body() as body:
        return theirs.answer(request, body)


def _table_key() -> str | None:
    is_of_table = request.url_rule and request.url_rule.rule.startswith(TABLE)
    return request.view_args["key"] if is_of_table and request.view_args else None
