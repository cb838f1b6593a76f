"""Keeps the pages of other sites from using a server with no keys through a visitor's browser."""

from collections.abc import Collection
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from flask import Flask, request
from werkzeug.exceptions import Forbidden

# No public DNS answers for these.
_PRIVATE_ENDINGS = (".localhost", ".internal")


def refuse_other_sites(app: Flask, hosts: Collection[str] | None) -> None:
    @app.before_request
    def check() -> None:
        # Another site can point a name of its own at this machine, and is then the same origin.
        if hosts is not None and not _is_ours(request.headers.get("Host", ""), hosts):
            raise Forbidden("Host: not a name of this server; add it with --allowed-hosts.")
        if _comes_from_elsewhere():
            raise Forbidden("Origin: the pages of other sites may not use this server.")


def _comes_from_elsewhere() -> bool:
    if site := request.headers.get("Sec-Fetch-Site"):
        follows_link = (
            request.method == "GET" and request.headers.get("Sec-Fetch-Dest") == "document"
        )
        return site not in ("same-origin", "none") and not follows_link
    origin = request.headers.get("Origin")
    return origin is not None and origin.partition("://")[2] != request.headers.get("Host")


def _is_ours(host: str, hosts: Collection[str]) -> bool:
    with suppress(ValueError):
        name = urlsplit(f"//{host}").hostname or ""
        if "." not in name or name.endswith(_PRIVATE_ENDINGS) or name in hosts:
            return True
        ip_address(name)
        return True
    return False
