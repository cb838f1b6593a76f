"""A team's own Amundsen metadata service."""

import logging
from collections.abc import Iterable
from urllib.parse import quote, urlsplit

import msgspec
import requests
from flask import Request, Response
from msgspec import Struct
from werkzeug.exceptions import BadGateway, NotFound
from werkzeug.http import is_hop_by_hop_header

from lineage_backend_client.loopback import is_loopback

_log = logging.getLogger(__name__)
_TIMEOUT_S = (5, 60)
# The frontend waits three seconds for the whole reply.
_LINEAGE_S = 2
_VIA = "1.1 lineage-backend"
# Bodies are unpacked on the way, and each hop sets the others itself.
_NOT_PASSED_ON = ("host", "content-length", "content-encoding", "accept-encoding", "expect")
_NOT_PASSED_BACK = ("content-length", "content-encoding", "date", "server")


class TheirItem(Struct):
    key: str
    level: int
    parent: str | None = None
    source: str | None = None
    usage: int | None = None
    badges: list[dict[str, str | None]] | None = None


class TheirLineage(Struct):
    key: str | None = None
    upstream_entities: list[TheirItem] | None = None
    downstream_entities: list[TheirItem] | None = None


class UpstreamMetadataService:
    def __init__(self, url: str, *, has_keys: bool) -> None:
        # An API key of ours is nothing for them to see.
        self._kept_back = (*_NOT_PASSED_ON, "authorization") if has_keys else _NOT_PASSED_ON
        self._url, parts = url.rstrip("/"), urlsplit(url)
        self.address = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"

    def answer(self, request: Request, body: bytes) -> Response:
        reply = self._call(request.method, request.path, request, request.query_string, body)
        headers = _end_to_end(reply.raw.headers.items(), _NOT_PASSED_BACK)
        return Response(reply.content, reply.status_code, headers)

    def lineage(self, request: Request) -> TheirLineage:
        """Many of its back ends have no lineage, and fail when asked. Ours is then shown alone."""
        try:
            # Under a recent Flask, it refuses even a GET that has no JSON.
            reply = self._call(
                "GET", request.path, request, request.query_string, b"{}", _LINEAGE_S
            )
            return (
                msgspec.json.decode(reply.content, type=TheirLineage)
                if reply.ok
                else TheirLineage()
            )
        except (BadGateway, msgspec.DecodeError) as error:
            _log.warning("Lineage is shown without that of %s: %s", self.address, error)
            return TheirLineage()

    def has(self, table_key: str, request: Request) -> bool:
        """Only a 404 says that it has not: an edit must not stay here because of an outage."""
        return self.status(f"/table/{table_key}", request) != 404

    def status(self, path: str, request: Request) -> int:
        return self._call("GET", path, request).status_code

    def refuse_a_loop(self, request: Request) -> None:
        if _VIA in request.headers.get("Via", ""):
            raise BadGateway("--amundsen-metadata-url leads back to lineage-backend itself.")

    def _call(
        self,
        method: str,
        path: str,
        request: Request,
        query: bytes = b"",
        body: bytes = b"",
        timeout: float | tuple[int, int] = _TIMEOUT_S,
    ) -> requests.Response:
        if {".", ".."} & set(path.split("/")):
            raise NotFound
        headers = dict(_end_to_end(request.headers.items(), self._kept_back))
        headers["Via"] = ", ".join(filter(None, (headers.get("Via"), _VIA)))
        if body and method == "GET":
            headers["Content-Type"] = "application/json"
        # A session of its own, so that one person's cookies never go out with another's request.
        with requests.Session() as session:
            session.trust_env = not is_loopback(self._url)
            try:
                return session.request(
                    method,
                    self._url + quote(path, safe="/:@=,$"),
                    params=quote(query, safe="%&=+,/:@"),
                    data=body,
                    headers=headers,
                    timeout=timeout,
                    allow_redirects=False,
                )
            except requests.RequestException as error:
                raise BadGateway(
                    f"--amundsen-metadata-url: no answer from {self.address} "
                    f"({type(error).__name__})."
                ) from None


def _end_to_end(
    headers: Iterable[tuple[str, str]], dropped: tuple[str, ...]
) -> list[tuple[str, str]]:
    return [(n, v) for n, v in headers if not is_hop_by_hop_header(n) and n.lower() not in dropped]
