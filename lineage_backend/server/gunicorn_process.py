"""gunicorn, as a child process that serves a socket which its parent has opened."""

import logging
import os
import shutil
import signal
import socket
import sys
import threading
from functools import partial

import msgspec
from flask import Flask
from gunicorn.app.base import BaseApplication

from lineage_backend.api.app import create_app, routed_app
from lineage_backend.intake.wakeup import ring
from lineage_backend.store.connection.database import Database
from .logs import log_to_stderr
from .memory import keep_tidy
from .processes import STOP_TIMEOUT_S
from .web import METRICS_FOLDER, WebSettings

# These refuse what is past the limit on requests, and answer probes.
_SPARE_THREADS = 8
_SPARE_CONNECTIONS = 800
_orphaned = threading.Event()


class _Application(BaseApplication):  # type: ignore[misc]
    def __init__(self, routed: Flask, descriptor: int, wakeup: int, settings: WebSettings) -> None:
        self._wake_projector = partial(ring, socket.socket(fileno=wakeup))
        self._routed, self._descriptor, self._settings = routed, descriptor, settings
        super().__init__()

    def load_config(self) -> None:
        # Events have as many as all other requests.
        places = 2 * self._settings.app.limits.requests
        config = {
            "bind": f"fd://{self._descriptor}",
            "workers": self._settings.workers,
            "worker_class": "gthread",
            # Requests mostly wait for Neo4j, and those that wait together share a transaction.
            "threads": places + _SPARE_THREADS,
            "worker_connections": places + _SPARE_CONNECTIONS,
            "graceful_timeout": STOP_TIMEOUT_S - 5,
            "on_starting": _log_as_we_do,
            "on_exit": _tidy_if_orphaned,
            "keepalive": 75,
            # Names can be long, and they travel in the query string.
            "limit_request_line": 0,
            # Single sign-on gives a browser many kilobytes of cookies.
            "limit_request_field_size": 64 << 10,
            "loglevel": "warning",
            "control_socket_disable": True,
        }
        for name, value in config.items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        database = Database(self._settings.address)
        app = create_app(database, self._settings.app, self._wake_projector, self._routed)
        keep_tidy()
        return app


def _log_as_we_do(_: object) -> None:
    theirs = logging.getLogger("gunicorn.error")
    theirs.handlers.clear()
    theirs.propagate = True


def _tidy_if_orphaned(_: object) -> None:
    if _orphaned.is_set():
        shutil.rmtree(os.environ[METRICS_FOLDER], ignore_errors=True)


def _stop_when_parent_dies() -> None:
    os.read(sys.stdin.fileno(), 1)
    _orphaned.set()
    logging.getLogger(__name__).warning("The server's main process is gone; stopping")
    os.kill(os.getpid(), signal.SIGTERM)


def _main() -> None:
    # While Neo4j starts, and once for all workers.
    routed = routed_app()
    with socket.socket(fileno=os.dup(sys.stdin.fileno())) as channel:
        sockets = socket.recv_fds(channel, 1, 2)[1]
    if sockets:
        settings = msgspec.json.decode(sys.stdin.buffer.readline(), type=WebSettings)
        log_to_stderr(settings.log)
        threading.Thread(target=_stop_when_parent_dies, daemon=True).start()
        _Application(routed, sockets[0], sockets[1], settings).run()


if __name__ == "__main__":
    _main()
