"""gunicorn, as a child process that serves a socket which its parent has opened."""

import logging
import os
import signal
import socket
import sys
import threading

import msgspec
from flask import Flask
from gunicorn.app.base import BaseApplication

from lineage_backend.api.app import create_app
from lineage_backend.server.logs import log_to_stderr
from lineage_backend.server.memory import keep_tidy
from lineage_backend.server.web import WebSettings
from lineage_backend.store.database import Database

# Requests mostly wait for Neo4j, and those that wait together share a transaction.
_THREADS = 32


class _Application(BaseApplication):  # type: ignore[misc]
    def __init__(self, descriptor: int, settings: WebSettings) -> None:
        self._descriptor, self._settings = descriptor, settings
        super().__init__()

    def load_config(self) -> None:
        config = {
            "bind": f"fd://{self._descriptor}",
            "workers": self._settings.workers,
            "worker_class": "gthread",
            "threads": _THREADS,
            "keepalive": 75,
            # Names can be long, and they travel in the query string.
            "limit_request_line": 0,
            "loglevel": "warning",
            "control_socket_disable": True,
        }
        for name, value in config.items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        settings = self._settings
        app = create_app(
            Database(settings.address),
            settings.max_body_mb,
            settings.horizons,
            settings.amundsen_metadata_url,
        )
        keep_tidy()
        return app


def _stop_when_parent_dies() -> None:
    os.read(sys.stdin.fileno(), 1)
    logging.getLogger(__name__).warning("The server's main process is gone; stopping")
    os.kill(os.getpid(), signal.SIGTERM)


def _main() -> None:
    log_to_stderr()
    with socket.socket(fileno=os.dup(sys.stdin.fileno())) as channel:
        listeners = socket.recv_fds(channel, 1, 1)[1]
    if listeners:
        settings = msgspec.json.decode(sys.stdin.buffer.readline(), type=WebSettings)
        threading.Thread(target=_stop_when_parent_dies, daemon=True).start()
        _Application(listeners[0], settings).run()


if __name__ == "__main__":
    _main()
