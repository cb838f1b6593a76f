"""Listening sockets, and plain words when a port cannot be had."""

import errno
import socket
import time

from lineage_backend.core.errors import LineageError

# The workers of a server that was just killed hold its port for a moment.
_PATIENCE_S = 3
_BACKLOG = 2048


def listen(host: str, port: int, option: str) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    deadline = time.monotonic() + _PATIENCE_S
    while True:
        try:
            return socket.create_server((host, port), family=family, backlog=_BACKLOG)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                cause = str(error.strerror).partition(" (while")[0]
                raise LineageError(f"Cannot listen on {host} port {port}: {cause}.") from None
            if time.monotonic() > deadline:
                raise LineageError(
                    f"Port {port} on {host} is in use. Stop what holds it, "
                    f"or choose another with {option}."
                ) from None
            time.sleep(0.1)


def free_port(host: str, port: int, option: str) -> int:
    """Check that the port is free. For port 0, pick one."""
    with listen(host, port, option) as listener:
        return int(listener.getsockname()[1])
