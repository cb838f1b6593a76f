"""Splits a request's body into JSON documents, and keeps the text of each."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from lineage_backend.core.decoding import decoding_fault
from lineage_backend.core.errors import BadInput

_DECODER = json.JSONDecoder()
_SPACE = re.compile(r"[ \t\r\n]*")
_LINE_BREAK = re.compile(r"[\r\n][ \t\r\n]*")


class JsonDocument(NamedTuple):
    text: str
    value: object


def canonical_text(value: object) -> str:
    """The one spelling of a JSON value. Event ids are hashes of it, so it must never change."""
    return json.dumps(value, sort_keys=True, check_circular=False)


def read_document(text: str, start: int) -> tuple[JsonDocument, int]:
    """Return the value that begins at `start`, and where it ends. Raises JSONDecodeError."""
    try:
        value, end = _DECODER.raw_decode(text, start)
    except json.JSONDecodeError:
        raise
    except RecursionError:
        raise json.JSONDecodeError("Nested too deeply", text, start) from None
    except ValueError:
        raise json.JSONDecodeError("A number has too many digits", text, start) from None
    return JsonDocument(text[start:end], value), end


def single_document(body: bytes) -> JsonDocument:
    text = _body_text(body)
    try:
        document, end = read_document(text, _skip_space(text, 0))
        _expect_end(text, end)
    except json.JSONDecodeError as error:
        raise BadInput(f"body: not valid JSON: {error}") from None
    return document


def array_documents(body: bytes) -> Iterator[JsonDocument]:
    """One at a time, since a decoded value takes ten times the room of its text."""
    text = _body_text(body)
    position = _skip_space(text, 0)
    if not text.startswith("[", position):
        raise BadInput("body: must be a JSON array of events; post one event to /api/v1/lineage")
    position = first = _skip_space(text, position + 1)
    try:
        while not text.startswith("]", position):
            if position != first:
                if not text.startswith(",", position):
                    raise json.JSONDecodeError("Expecting ',' or ']'", text, position)
                position = _skip_space(text, position + 1)
            document, end = read_document(text, position)
            yield document
            position = _skip_space(text, end)
        _expect_end(text, position + 1)
    except json.JSONDecodeError as error:
        raise BadInput(f"body: not valid JSON: {error}") from None


def on_one_line(text: str) -> str:
    """Drop line breaks and indentation, which JSON allows only between tokens."""
    return _LINE_BREAK.sub("", text)


def _body_text(body: bytes) -> str:
    try:
        text = body.decode(json.detect_encoding(body))
    except UnicodeDecodeError as error:
        raise BadInput(f"body: {decoding_fault(error)}") from None
    if not text or text.isspace():
        raise BadInput("body: empty; must be JSON")
    return text


def _skip_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position


def _expect_end(text: str, position: int) -> None:
    position = _skip_space(text, position)
    if position < len(text):
        raise json.JSONDecodeError("More text follows the first value", text, position)
