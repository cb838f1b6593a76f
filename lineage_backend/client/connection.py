"""A connection to a running server."""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import requests
from tenacity import RetryCallState, Retrying, retry_if_result, stop_before_delay

from lineage_backend.core.errors import LineageError, TooLarge, Unavailable
from lineage_backend.core.loopback import is_loopback

OUTAGE_PATIENCE_S = 30
_BATCH = "/api/v1/lineage/batch"
_TIMEOUT_S = (10, 300)
_ERRORS = {413: TooLarge} | dict.fromkeys([429, 500, 502, 503, 504], Unavailable)


# Why each event that failed did so, and the warnings. Both go by the event's index.
BatchOutcome = tuple[dict[int, str], list[tuple[int, str]]]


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
        """Try again as `Retry-After` asks, for up to `patience_s`. Any other error is raised."""
        retrying = Retrying(
            retry=retry_if_result(lambda reply: not reply.ok and _retry_after(reply) is not None),
            wait=lambda state: max(_retry_after(_last_reply(state)) or 0, 1),
            stop=stop_before_delay(patience_s),
            retry_error_callback=_last_reply,
        )
        try:
            reply = retrying(
                self._session.request, method, self.url + path, timeout=_TIMEOUT_S, **details
            )
        except requests.RequestException as error:
            raise Unavailable(
                f"No answer from {self.url} ({_root_cause(error)}). "
                "Start `lineage-backend serve`, or name your server with --url."
            ) from None
        if not reply.ok:
            raise _ERRORS.get(reply.status_code, LineageError)(self._message(reply))
        return reply

    def post_events(
        self, texts: Sequence[str], patience_s: float = 0, first: int = 0
    ) -> BatchOutcome:
        """A batch that is too large for the server is sent in halves. Indexes start at `first`."""
        body, headers = f"[{','.join(texts)}]".encode(), {"Content-Type": "application/json"}
        try:
            reply = self.call("POST", _BATCH, patience_s=patience_s, data=body, headers=headers)
        except TooLarge as error:
            if not (half := len(texts) // 2):
                return {first: str(error)}, []
            a = self.post_events(texts[:half], patience_s, first)
            b = self.post_events(texts[half:], patience_s, first + half)
            return a[0] | b[0], a[1] + b[1]
        report = {} if reply.status_code == 204 else self.json(reply, "summary")
        if passing := [each for each in report.get("failed_events", []) if each["retriable"]]:
            raise Unavailable(passing[0]["reason"])
        failed = {first + each["index"]: each["reason"] for each in report.get("failed_events", [])}
        return failed, [(first + w["index"], w["message"]) for w in report.get("warnings", [])]

    def stream(self, method: str, path: str, **details: Any) -> Iterator[bytes]:
        with self.call(method, path, stream=True, **details) as reply:
            try:
                yield from reply.iter_content(1 << 16)
            except requests.RequestException:
                raise LineageError("The server broke off: the result is incomplete.") from None

    def stream_lines(self, method: str, path: str, **details: Any) -> Iterator[dict[str, Any]]:
        """Yield the latest line of NDJSON whenever more have come."""
        unread = b""
        for chunk in self.stream(method, path, **details):
            *lines, unread = (unread + chunk).split(b"\n")
            if lines:
                yield json.loads(lines[-1])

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


def _retry_after(reply: requests.Response) -> int | None:
    seconds = reply.headers.get("Retry-After", "")
    return int(seconds) if seconds.isdecimal() else None


def _last_reply(state: RetryCallState) -> Any:
    return state.outcome and state.outcome.result()


def _with_key(key: str, request: requests.PreparedRequest) -> requests.PreparedRequest:
    request.headers["Authorization"] = f"Bearer {key}"
    return request


def _root_cause(error: BaseException) -> str:
    while (cause := error.__cause__ or error.__context__) is not None:
        error = cause
    return getattr(error, "strerror", None) or str(error)
