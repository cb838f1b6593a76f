"""Calls to the server. Each is safe to repeat, so an outage is waited out."""

from __future__ import annotations

import gzip
import json
from typing import Any
from urllib.parse import urlsplit

import requests
from pyhocon import ConfigTree
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

# The waits double, and add up to about a minute.
_RETRIES = 7
_BACKOFF_S = 0.5
_TIMEOUT_S = (10, 600)
_LOOPBACK = ("127.0.0.1", "localhost", "::1")


class LineageBackendError(Exception):
    """The server could not be reached, or has refused; `status` is then its HTTP status."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


def required_text(conf: ConfigTree, scope: str, key: str) -> str:
    text = (conf.get_string(key, None) or "").strip()
    if not text:
        raise LineageBackendError(f"{scope}.{key}: missing or empty")
    return text


class Connection:
    def __init__(self, conf: ConfigTree, scope: str) -> None:
        url = required_text(conf, scope, "url").rstrip("/")
        self._url = url if "://" in url else f"http://{url}"
        self._session = requests.Session()
        # A proxy from the environment would look for loopback on its own machine.
        self._session.trust_env = urlsplit(self._url).hostname not in _LOOPBACK
        self._session.headers.update(
            {"Content-Type": "application/json", "Content-Encoding": "gzip"}
        )
        api_key = (conf.get_string("api_key", None) or "").strip()
        if not api_key.isprintable():
            raise LineageBackendError(f"{scope}.api_key: must be one line of text")
        if api_key:
            self._session.headers["Authorization"] = f"Bearer {api_key}"
        retry = Retry(
            total=conf.get_int("retries", _RETRIES),
            backoff_factor=_BACKOFF_S,
            status_forcelist=(429, 500, 502, 503, 504),
            allowed_methods=None,
            raise_on_status=False,
        )
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, HTTPAdapter(max_retries=retry))

    def post(self, route: str, body: object) -> dict[str, Any]:
        packed = gzip.compress(json.dumps(body).encode(), compresslevel=1)
        try:
            reply = self._session.post(
                f"{self._url}/api/v1/databuilder/{route}",
                data=packed,
                timeout=_TIMEOUT_S,
                allow_redirects=False,
            )
        except requests.RequestException as error:
            raise LineageBackendError(f"No answer from lineage-backend: {error}") from None
        try:
            answer = dict(reply.json())
        except (ValueError, TypeError):
            answer = {"message": f"{reply.status_code} {reply.reason}, and not lineage-backend's"}
        if reply.status_code != 200 or "message" in answer:
            message = answer.get("message", reply.reason)
            raise LineageBackendError(f"The server answered: {message}", reply.status_code)
        return answer

    def close(self) -> None:
        self._session.close()
