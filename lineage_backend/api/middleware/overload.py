"""Turns requests away while a worker has its hands full. Probes and metrics always get through."""

import threading

from flask import Flask, g, request

from lineage_backend.core.errors import Unavailable
from lineage_backend.core.limits import set_by
from ..admin import health, metrics

WATCHERS = (health.routes.name, metrics.routes.name)


def shed_overload(app: Flask, most: int) -> None:
    places = threading.Semaphore(most)

    @app.before_request
    def take_place() -> None:
        if request.blueprint not in WATCHERS:
            g.has_place = places.acquire(blocking=False)
            if not g.has_place:
                raise Unavailable(f"This worker is busy with {most} requests; {set_by('requests')}")

    @app.teardown_request
    def leave_place(_: BaseException | None) -> None:
        if g.pop("has_place", False):
            places.release()
