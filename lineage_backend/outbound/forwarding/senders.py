"""Sends events to one target. A sender yields each event's outcome, or raises Unavailable."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from urllib.parse import urlsplit

import requests
from urllib3 import Retry
from urllib3.exceptions import InvalidHeader

from lineage_backend.core.errors import Unavailable
from lineage_backend.openlineage.parse import parse_stored
from lineage_backend.sources.kafka.clients import OutgoingMessage, Topic, is_too_large
from lineage_backend.sources.kafka.properties import flattened
from lineage_backend_client.loopback import is_loopback
from .targets import Target

_TIMEOUT_S = (5, 60)
# These judge the event, so sending it again would hold up all after it for nothing.
REFUSALS = (400, 413, 422)

# Yields None for an event that the target took, else why it never will.
Sender = Callable[[Sequence[str]], Iterator[str | None]]


def sender_to(target: Target) -> Sender:
    if not target.url:
        topic = Topic(target.topic or "", flattened(target.kafka))
        return lambda texts: _produce(topic, texts)
    parts = urlsplit(target.url)
    endpoint = Endpoint(
        target.url if parts.path.strip("/") else parts._replace(path="/api/v1/lineage").geturl()
    )
    key = {"Authorization": f"Bearer {target.api_key}"} if target.api_key else {}
    return lambda texts: (endpoint.post(text.encode(), target.headers | key) for text in texts)


class TooSoon(Unavailable):
    def __init__(self, message: str, seconds: float) -> None:
        super().__init__(message)
        self.seconds = seconds


class Endpoint:
    def __init__(self, url: str, refusals: Collection[int] = REFUSALS) -> None:
        self._refusals = refusals
        self._url, self._session = url, requests.Session()
        self._session.trust_env = not is_loopback(url)
        self._session.headers["Content-Type"] = "application/json"

    def post(self, body: bytes, headers: dict[str, str]) -> str | None:
        """Return None if it was taken, else why it never will be."""
        try:
            # A redirect would turn the POST into a GET, whose 200 would mean nothing.
            reply = self._session.post(
                self._url, body, headers=headers, timeout=_TIMEOUT_S, allow_redirects=False
            )
        except requests.RequestException as error:
            raise Unavailable(f"no answer ({type(error).__name__})") from None
        outcome = f"answered {reply.status_code}"
        if reply.status_code in self._refusals:
            return outcome
        if reply.status_code // 100 == 2:
            return None
        with suppress(InvalidHeader):
            raise TooSoon(outcome, Retry().parse_retry_after(reply.headers.get("Retry-After", "")))
        raise Unavailable(outcome)


def _produce(topic: Topic, texts: Sequence[str]) -> Iterator[str | None]:
    for error in topic.write([OutgoingMessage(_key_of(text), text.encode()) for text in texts]):
        if error and not is_too_large(error):
            raise Unavailable(error.str())
        yield error.str() if error else None


def _key_of(text: str) -> bytes | None:
    """One job's events share a partition, as they do from the stock clients."""
    event = parse_stored(text)
    if event.job:
        return f"{'run' if event.run else 'job'}:{'/'.join(event.job.name)}".encode()
    return f"dataset:{'/'.join(event.outputs[0].dataset)}".encode() if event.outputs else None
