"""The commands' connection to a running server."""

import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import click
import requests

from lineage_backend.cli.settings import DEFAULT_HOST, DEFAULT_PORT, flagless_setting, setting
from lineage_backend.core.errors import LineageError, TooLarge, Unavailable
from lineage_backend.core.loopback import is_loopback

OUTAGE_PATIENCE_S = 30
_TIMEOUT_S = (10, 300)
_ERRORS = {413: TooLarge} | dict.fromkeys([429, 502, 503, 504], Unavailable)


def local_url(host: str, port: object) -> str:
    """Return where a server that listens on `host` is reached from its own machine."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


DEFAULT_URL = local_url(DEFAULT_HOST, DEFAULT_PORT)


class Client:
    def __init__(self, url: str, api_key: str | None = None) -> None:
        self.url = (url if "://" in url else f"http://{url}").rstrip("/")
        self._session = requests.Session()
        self._session.trust_env = not is_loopback(self.url)
        if api_key:
            # As a header it would lose to an entry in .netrc.
            self._session.auth = partial(_with_key, api_key)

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
                raise Unavailable(
                    f"No answer from {self.url} ({_root_cause(error)}). "
                    "Start `lineage-backend serve`, or name your server with --url."
                ) from None
            if reply.ok:
                return reply
            wait = reply.headers.get("Retry-After", "")
            if not wait.isdecimal() or time.monotonic() + int(wait) > deadline:
                raise _ERRORS.get(reply.status_code, LineageError)(self._message(reply))
            time.sleep(max(int(wait), 1))

    def post_batch(self, texts: Iterable[str], patience_s: float = 0) -> dict[str, Any]:
        """Return the report, which is empty if all went well."""
        reply = self.call(
            "POST",
            "/api/v1/lineage/batch",
            patience_s=patience_s,
            data=f"[{','.join(texts)}]".encode(),
            headers={"Content-Type": "application/json"},
        )
        return {} if reply.status_code == 204 else self.json(reply, "summary")

    def stream(self, method: str, path: str, **details: Any) -> Iterator[bytes]:
        with self.call(method, path, stream=True, **details) as reply:
            try:
                yield from reply.iter_content(1 << 16)
            except requests.RequestException:
                raise LineageError("The server broke off: the result is incomplete.") from None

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
            hint = " This command takes its key from LINEAGE_API_KEY."
            return f"{self.json(reply, 'message')['message']}{hint * (reply.status_code == 401)}"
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
    key = (flagless_setting("api_key") or "").strip()
    if not (key.isascii() and key.isprintable()):
        raise click.UsageError("api_key: must be one line of ASCII")
    try:
        return Client(url, key)
    except ValueError as error:
        raise click.BadParameter(str(error), context, parameter) from None


def _with_key(key: str, request: requests.PreparedRequest) -> requests.PreparedRequest:
    request.headers["Authorization"] = f"Bearer {key}"
    return request


def _root_cause(error: BaseException) -> str:
    while (cause := error.__cause__ or error.__context__) is not None:
        error = cause
    return getattr(error, "strerror", None) or str(error)
