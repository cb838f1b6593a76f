"""Every error is JSON with a message that names the field and the cause."""

import errno
import logging
from contextlib import suppress
from typing import Annotated, Any

from flask import Flask, Response, request
from msgspec import UNSET, Meta, Struct, UnsetType
from werkzeug.exceptions import HTTPException, MethodNotAllowed, NotFound, Unauthorized

from lineage_backend.core.errors import (
    BadInput,
    Conflict,
    LineageError,
    TooLarge,
    Unavailable,
    UnknownDataset,
    UnknownName,
)
from lineage_backend.core.passwords import without_passwords
from lineage_backend.search.suggestions import datasets_near
from ..routes import json_reply
from ..service import service

_log = logging.getLogger(__name__)
_RETRY_AFTER_S = 2
_NAMED = ("/api/v1/namespaces/", "/api/v1/sources/", "/api/v1/jobs/runs/")


class Error(Struct):
    message: str
    near_matches: Annotated[list[str], Meta(description="With a 404.")] | UnsetType = UNSET
    near_names: Annotated[list[str], Meta(description="Those, for people.")] | UnsetType = UNSET


def register_error_handlers(app: Flask) -> None:
    app.register_error_handler(BadInput, lambda error: _error(error, 400))
    app.register_error_handler(Conflict, lambda error: _error(error, 409))
    app.register_error_handler(TooLarge, lambda error: _error(error, 413))
    app.register_error_handler(UnknownName, _unknown_name)
    app.register_error_handler(Unavailable, lambda error: come_back(Error(outage_message(error))))
    app.register_error_handler(OSError, _no_space)
    app.register_error_handler(HTTPException, _http_error)


def message_of(error: object) -> str:
    return without_passwords(str(error))


def outage_message(error: object) -> str:
    """Neo4j does not say that its disk is full, so the message adds that."""
    text, disk = message_of(error), service().disk
    state = disk.state() if disk else None
    is_news = state and state.status == "full" and "--min-free-mb" not in text
    return f"{state.message} {text}" if state and is_news else text


def come_back(body: Any) -> Response:
    """Answer 503, and log the body's `message`."""
    _log.warning("%s", body.message)
    reply = json_reply(body, 503)
    reply.headers["Retry-After"] = str(_RETRY_AFTER_S)
    return reply


def _no_space(error: OSError) -> Response:
    if error.errno not in (errno.ENOSPC, errno.EDQUOT):
        raise error
    return come_back(Error("The disk that holds the server's temporary files is full."))


def _unknown_name(error: UnknownName) -> Response:
    if isinstance(error, UnknownDataset):
        # The name is unknown whether or not the search for near matches succeeds.
        with suppress(LineageError):
            error = service().ask(datasets_near, error)
    return json_reply(Error(message_of(error), error.near_matches, error.near_names), 404)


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


def _error(cause: object, status: int) -> Response:
    return json_reply(Error(message_of(cause)), status)
