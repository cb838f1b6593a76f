"""Lets a part of a path hold `/`, as `%2F`. WSGI hands over a path that is already decoded."""

from collections.abc import Iterable
from urllib.parse import unquote, urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.routing import BaseConverter

PREFIX = "/api/v1"


class NameConverter(BaseConverter):
    """One part of a path that `keeping_escaped_slashes` has prepared."""

    def to_python(self, value: str) -> str:
        return unquote(value)


class NameWithSlashesConverter(NameConverter):
    regex = ".+"
    part_isolating = False
    weight = 200


CONVERTERS = {"name": NameConverter, "name_with_slashes": NameWithSlashesConverter}


def keeping_escaped_slashes(application: WSGIApplication) -> WSGIApplication:
    def call(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        path = environ.get("PATH_INFO", "")
        if path.startswith(f"{PREFIX}/"):
            parts = _parts_as_sent(environ) or path.split("/")
            environ["PATH_INFO"] = "/".join(
                part.replace("%", "%25").replace("/", "%2F") for part in parts
            )
        return application(environ, start_response)

    return call


def _parts_as_sent(environ: WSGIEnvironment) -> list[str] | None:
    target = environ.get("RAW_URI") or environ.get("REQUEST_URI") or ""
    _, prefix, rest = urlsplit(target).path.partition(f"{PREFIX}/")
    # WSGI spells bytes as Latin-1.
    return [unquote(part, "latin-1") for part in (prefix + rest).split("/")] if prefix else None
