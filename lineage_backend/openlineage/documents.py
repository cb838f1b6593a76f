"""A request's body to JSON documents, each with the text that it came as."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import msgspec

from lineage_backend.core.errors import BadInput

GZIP_MAGIC = b"\x1f\x8b"
_SPACE = re.compile(r"[ \t\r\n]*")
_LINE_BREAK = re.compile(r"[\r\n][ \t\r\n]*")


class JsonDocument(NamedTuple):
    """`is_plain` vouches that it holds no NaN and no number that is spelled with an exponent."""

    text: str
    value: object
    is_plain: bool = False


def canonical_text(document: JsonDocument) -> str:
    """Spell a JSON value as `json.dumps` does with sorted keys. Event ids depend on that."""
    if document.is_plain:
        # Several times as fast, and the same for plain numbers and printable ASCII.
        with suppress(UnicodeEncodeError):
            spelled = msgspec.json.encode(document.value, order="sorted")
            if spelled.isascii() and b"\x7f" not in spelled:
                return msgspec.json.format(spelled, indent=0).decode()
    return json.dumps(document.value, sort_keys=True)


def decode_text(data: bytes) -> str:
    """Decode UTF-8, UTF-16 or UTF-32, with or without a byte order mark."""
    encoding = json.detect_encoding(data)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        raise BadInput(f"byte {error.start} is not valid {encoding.upper()}; use UTF-8") from None


def read_document(text: str, start: int) -> tuple[JsonDocument, int]:
    """Return the value that begins at `start`, and where it ends. Raises JSONDecodeError."""
    is_plain = True

    def fraction(spelling: str) -> float:
        nonlocal is_plain
        number = float(spelling)
        is_plain = is_plain and (number == 0 or 1e-4 <= abs(number) < 1e16)
        return number

    decoder = json.JSONDecoder(parse_float=fraction, parse_constant=fraction)
    try:
        value, end = decoder.raw_decode(text, start)
    except json.JSONDecodeError:
        raise
    except RecursionError:
        raise json.JSONDecodeError("Nested too deeply", text, start) from None
    except ValueError:
        raise json.JSONDecodeError("A number has too many digits", text, start) from None
    return JsonDocument(text[start:end], value, is_plain), end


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


def stored_document(text: str) -> JsonDocument:
    return read_document(text, _skip_space(text, 0))[0]


def on_one_line(text: str) -> str:
    """Drop line breaks and indentation, which JSON allows only between tokens."""
    return _LINE_BREAK.sub("", text)


def _body_text(body: bytes) -> str:
    try:
        text = decode_text(body)
    except BadInput as error:
        raise BadInput(f"body: {error}") from None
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
