"""Every error is JSON with a message that names the field and the cause."""

import logging

from flask import Flask, Response, request
from marshmallow import Schema, fields
from werkzeug.exceptions import HTTPException, MethodNotAllowed, NotFound, Unauthorized

from lineage_backend.api.replies import json_reply
from lineage_backend.core.errors import BadInput, Conflict, TooLarge, Unavailable, UnknownName
from lineage_backend.core.passwords import without_passwords

_log = logging.getLogger(__name__)
_RETRY_AFTER_S = 2
_NAMED = ("/api/v1/namespaces/", "/api/v1/sources/", "/api/v1/jobs/runs/")


class ErrorSchema(Schema):
    message = fields.String(required=True)
    near_matches = fields.List(fields.String(), metadata={"description": "With a 404."})


def register_error_handlers(app: Flask) -> None:
    app.register_error_handler(BadInput, lambda error: _error(str(error), 400))
    app.register_error_handler(Conflict, lambda error: _error(str(error), 409))
    app.register_error_handler(TooLarge, lambda error: _error(str(error), 413))
    app.register_error_handler(UnknownName, _unknown_name)
    app.register_error_handler(Unavailable, unavailable)
    app.register_error_handler(HTTPException, _http_error)


def unavailable(error: Unavailable, **more: object) -> Response:
    _log.warning("%s", error)
    reply = _error(str(error), 503, **more)
    reply.headers["Retry-After"] = str(_RETRY_AFTER_S)
    return reply


def _unknown_name(error: UnknownName) -> Response:
    return _error(str(error), 404, near_matches=error.near_matches)


def _http_error(error: HTTPException) -> Response:
    if invalid := getattr(error, "data", {}).get("messages"):
        causes = (
            f"{field}: {_joined(messages)}"
            for location in invalid.values()
            for field, messages in sorted(location.items())
        )
        return _error(" ".join(causes), 400)
    if isinstance(error, NotFound):
        hint = " A `/` in a name must be sent as %2F." if request.path.startswith(_NAMED) else ""
        return _error(f"No route {request.path!r}; /docs lists them.{hint}", 404)
    if isinstance(error, MethodNotAllowed):
        allowed = ", ".join(sorted(error.valid_methods or []))
        reply = _error(f"{request.path!r} takes {allowed}, not {request.method}.", 405)
        reply.headers["Allow"] = allowed
        return reply
    reply = _error(error.description or error.name, error.code or 500)
    if isinstance(error, Unauthorized):
        reply.headers["WWW-Authenticate"] = "Bearer"
    return reply


def _joined(messages: list[str] | dict[int, list[str]]) -> str:
    """A repeated argument has messages for each of its values."""
    return " ".join(map(_joined, messages.values()) if isinstance(messages, dict) else messages)


def _error(message: str, status: int, /, **more: object) -> Response:
    return json_reply({"message": without_passwords(message), **more}, status)
