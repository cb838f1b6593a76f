"""A request's body, unpacked and within the size limit."""

import gzip
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import IO, TypeVar

import msgspec
from flask import request
from werkzeug.exceptions import ClientDisconnected, UnsupportedMediaType

from lineage_backend.api.service import service
from lineage_backend.errors import BadInput, TooLarge
from lineage_backend.ingest.writer import LARGE_BODY

_Shape = TypeVar("_Shape")
_GZIP_MAGIC = b"\x1f\x8b"


def read_request(shape: type[_Shape]) -> _Shape:
    """Read JSON whatever the Content-Type: Amundsen's frontend sends none."""
    try:
        return msgspec.json.decode(read_body(service().max_body_mb), type=shape)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise BadInput(f"body: {error}") from None


def read_body(max_mb: int) -> bytes:
    with _received(max_mb) as (body, _):
        return body.read()


@contextmanager
def body_of_events() -> Iterator[bytes]:
    """A large body waits in a temporary file until the writer has room for its events."""
    with _received(service().max_body_mb) as (body, size), service().writer.turn(size):
        yield body.read()


@contextmanager
def _received(max_mb: int) -> Iterator[tuple[IO[bytes], int]]:
    encoding = request.headers.get("Content-Encoding", "").strip().lower() or "identity"
    if encoding not in ("identity", "gzip", "x-gzip"):
        raise UnsupportedMediaType(f"Content-Encoding: {encoding!r} is not supported; use gzip")
    with SpooledTemporaryFile(LARGE_BODY) as sent:
        size = _copy(_read_sent, sent, max_mb)
        is_packed = sent.read(len(_GZIP_MAGIC)) == _GZIP_MAGIC or encoding != "identity"
        sent.seek(0)
        if not is_packed:
            yield sent, size
            return
        with SpooledTemporaryFile(LARGE_BODY) as unpacked:
            read = partial(_read_unpacked, gzip.GzipFile(fileobj=sent, mode="rb"))
            yield unpacked, _copy(read, unpacked, max_mb)


def _copy(read: Callable[[], bytes], file: IO[bytes], max_mb: int) -> int:
    size = 0
    while chunk := read():
        if (size := size + file.write(chunk)) > max_mb << 20:
            raise TooLarge(
                f"body: larger than {max_mb} MB unpacked; the server's --max-body-mb sets this"
            )
    file.seek(0)
    return size


def _read_sent() -> bytes:
    try:
        return request.stream.read(LARGE_BODY)
    except (OSError, ClientDisconnected):
        raise BadInput("body: cut short, or its chunks are malformed") from None


def _read_unpacked(packed: gzip.GzipFile) -> bytes:
    try:
        return packed.read(LARGE_BODY)
    except (OSError, EOFError, zlib.error) as error:
        raise BadInput(f"body: not valid gzip: {error}") from None
