"""The commands' connection to a running server."""

import time
from collections.abc import Callable
from typing import Any

import click
import requests

from lineage_backend.cli.settings import DEFAULT_HOST, DEFAULT_PORT, flagless_setting, setting
from lineage_backend.errors import LineageError, TooLarge
from lineage_backend.loopback import is_loopback

OUTAGE_PATIENCE_S = 30
_TIMEOUT_S = (10, 300)


def local_url(host: str, port: object) -> str:
    """Return where a server that listens on `host` is reached from its own machine."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


DEFAULT_URL = local_url(DEFAULT_HOST, DEFAULT_PORT)


class Client:
    def __init__(self, url: str) -> None:
        self.url = (url if "://" in url else f"http://{url}").rstrip("/")
        self._session = requests.Session()
        self._session.trust_env = not is_loopback(self.url)

    def call(
        self, method: str, path: str, *, patience_s: float = 0, **details: Any
    ) -> requests.Response:
        """Come back as `Retry-After` asks, for up to `patience_s`. Any other error is raised."""
        deadline = time.monotonic() + patience_s
        while True:
            try:
                reply = self._session.request(
                    method, self.url + path, timeout=_TIMEOUT_S, **details
                )
            except requests.RequestException as error:
                raise LineageError(
                    f"No answer from {self.url} ({_root_cause(error)}). "
                    "Start `lineage-backend serve`, or name your server with --url."
                ) from None
            if reply.ok:
                return reply
            wait = reply.headers.get("Retry-After", "")
            if not wait.isdecimal() or time.monotonic() + int(wait) > deadline:
                raise (TooLarge if reply.status_code == 413 else LineageError)(self._message(reply))
            time.sleep(max(int(wait), 1))

    def json(self, reply: requests.Response, expected_field: str) -> dict[str, Any]:
        try:
            body = reply.json()
        except ValueError:
            body = None
        if not isinstance(body, dict) or expected_field not in body:
            status = f"{reply.status_code} {reply.reason}"
            raise LineageError(f"{self.url} answered {status}, and not as lineage-backend does.")
        return body

    def _message(self, reply: requests.Response) -> str:
        try:
            return str(self.json(reply, "message")["message"])
        except LineageError as error:
            return str(error)


def client_option(command: Callable[..., None]) -> Callable[..., None]:
    return setting(
        "--url",
        "client",
        metavar="URL",
        default=_own_server,
        show_default=DEFAULT_URL,
        callback=_connect,
        help="The server.",
    )(command)


def _own_server() -> str:
    host, port = flagless_setting("host"), flagless_setting("port")
    return local_url(host or DEFAULT_HOST, port or DEFAULT_PORT)


def _connect(context: click.Context, parameter: click.Parameter, url: str) -> Client:
    try:
        return Client(url)
    except ValueError as error:
        raise click.BadParameter(str(error), context, parameter) from None


def _root_cause(error: BaseException) -> str:
    while (cause := error.__cause__ or error.__context__) is not None:
        error = cause
    return getattr(error, "strerror", None) or str(error)
