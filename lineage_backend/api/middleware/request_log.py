"""Gives each request an id, a line in the log and its place in the metrics."""

import logging
import os
import re
import time

from flask import Flask, Response, g, request

from lineage_backend.core.request_id import REQUEST_ID
from ..admin import metrics
from .overload import WATCHERS

_log = logging.getLogger(__name__)
_HEADER = "X-Request-Id"
_USABLE_ID = re.compile(r"[A-Za-z0-9_.:-]{1,64}")
_LOGGED_PATH = 500


def log_requests(app: Flask) -> None:
    @app.before_request
    def begin() -> None:
        given = request.headers.get(_HEADER, "")
        REQUEST_ID.set(given if _USABLE_ID.fullmatch(given) else os.urandom(8).hex())
        g.began = time.perf_counter()

    @app.after_request
    def end(reply: Response) -> Response:
        seconds, status = time.perf_counter() - g.began, reply.status_code
        reply.headers[_HEADER] = REQUEST_ID.get() or ""
        rule = request.url_rule
        metrics.count_request(rule.rule if rule else None, request.method, status, seconds)
        if request.blueprint not in WATCHERS:
            # The query string stays out: people put keys there.
            path = request.path[:_LOGGED_PATH]
            facts = {"method": request.method, "status": status, "ms": round(seconds * 1000, 1)}
            _log.info("%s %r %d", request.method, path, status, extra={"facts": facts})
        return reply

    @app.teardown_request
    def forget(_: BaseException | None) -> None:
        REQUEST_ID.set(None)
