"""A request's body, unpacked and within the size limit."""

import gzip
import io
import zlib
from typing import TypeVar

import msgspec
from flask import request
from werkzeug.exceptions import ClientDisconnected, UnsupportedMediaType

from lineage_backend.api.service import service
from lineage_backend.errors import BadInput, TooLarge

_Shape = TypeVar("_Shape")
_GZIP_MAGIC = b"\x1f\x8b"
_READ_SIZE = 1 << 20


def read_request(shape: type[_Shape]) -> _Shape:
    """Read JSON whatever the Content-Type: Amundsen's frontend sends none."""
    try:
        return msgspec.json.decode(read_body(service().max_body_mb), type=shape)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise BadInput(f"body: {error}") from None


def read_body(max_mb: int) -> bytes:
    encoding = request.headers.get("Content-Encoding", "").strip().lower() or "identity"
    if encoding not in ("identity", "gzip", "x-gzip"):
        raise UnsupportedMediaType(f"Content-Encoding: {encoding!r} is not supported; use gzip")
    limit = max_mb << 20
    body = bytearray()
    try:
        while len(body) <= limit and (chunk := request.stream.read(_READ_SIZE)):
            body += chunk
    except (OSError, ClientDisconnected):
        raise BadInput("body: cut short, or its chunks are malformed") from None
    if len(body) <= limit and (encoding != "identity" or body.startswith(_GZIP_MAGIC)):
        try:
            body = bytearray(gzip.GzipFile(fileobj=io.BytesIO(body)).read(limit + 1))
        except (OSError, EOFError, zlib.error) as error:
            raise BadInput(f"body: not valid gzip: {error}") from None
    if len(body) > limit:
        raise TooLarge(
            f"body: larger than {max_mb} MB unpacked; the server's --max-body-mb sets this"
        )
    return bytes(body)
