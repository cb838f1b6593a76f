"""Reads bytes as people save and send them: compressed or not, in any UTF."""

import io
import json
from pathlib import Path
from typing import IO, Any, TypeVar, cast

import msgspec
from xopen import xopen

from .errors import BadInput

_Section = TypeVar("_Section")


def unpacked(stream: IO[bytes], *, is_gzip: bool = False) -> IO[bytes]:
    """Decompress a stream, or return it as it is if it is not compressed.

    Each decompressor has an error class of its own, so readers catch Exception around a read.
    """
    return xopen(stream, "rb", threads=0, format="gz" if is_gzip else None)


def as_text(stream: IO[bytes], errors: str = "strict") -> io.TextIOWrapper:
    """Decode UTF-8, UTF-16 or UTF-32, with or without a byte order mark, and any line ending."""
    buffered = cast(io.BufferedReader, stream)
    return io.TextIOWrapper(buffered, json.detect_encoding(buffered.peek(4)[:4]), errors)


def read_text(file: Path) -> str:
    try:
        with as_text(file.open("rb")) as text:
            return text.read()
    except UnicodeDecodeError as error:
        raise BadInput(decoding_fault(error)) from None


def decoding_fault(error: UnicodeDecodeError) -> str:
    return f"byte {error.start} is not valid {error.encoding.upper()}; use UTF-8"


def sections_in(text: str, name: str, noun: str, kind: type[_Section]) -> list[_Section]:
    """Read the `[[name]]` of the settings, which come as JSON. Raises BadInput."""
    try:
        listed = msgspec.json.decode(text, type=list[dict[str, Any]])
    except msgspec.DecodeError as error:
        raise BadInput(f"{name}: must be sections called [[{name}]]: {error}") from None
    found = []
    for number, given in enumerate(listed, start=1):
        try:
            found.append(msgspec.convert(given, kind))
        except msgspec.ValidationError as error:
            raise BadInput(f"{name}: {noun} {number}: {error}") from None
    return found
