"""Listening sockets, and plain words when a port cannot be had."""

import errno
import socket

from tenacity import Retrying, retry_if_exception, stop_after_delay, wait_fixed

from lineage_backend.core.errors import LineageError

# The workers of a server that was just killed hold its port for a moment.
_PATIENCE_S = 3
_BACKLOG = 2048


def listen(host: str, port: int, option: str) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    retrying = Retrying(
        retry=retry_if_exception(_is_in_use),
        wait=wait_fixed(0.1),
        stop=stop_after_delay(_PATIENCE_S),
        reraise=True,
    )
    try:
        return retrying(socket.create_server, (host, port), family=family, backlog=_BACKLOG)
    except OSError as error:
        if _is_in_use(error):
            remedy = f"Stop what holds it, or choose another with {option}."
            raise LineageError(f"Port {port} on {host} is in use. {remedy}") from None
        cause = str(error.strerror).partition(" (while")[0]
        raise LineageError(f"Cannot listen on {host} port {port}: {cause}.") from None


def free_port(host: str, port: int, option: str) -> int:
    """Check that the port is free. For port 0, pick one."""
    with listen(host, port, option) as listener:
        return int(listener.getsockname()[1])


def _is_in_use(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno == errno.EADDRINUSE
