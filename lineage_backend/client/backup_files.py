"""Reads a backup's file, gzip or not."""

import codecs
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec

from lineage_backend.core.errors import BadInput
from lineage_backend.store.backup_records import (
    EVENT_END,
    EVENT_START,
    VERSION,
    Footer,
    Header,
    Record,
)
from .event_files import opened
from .scanner import ScannedEvent

_DECODER = msgspec.json.Decoder(Record | Footer)


class Contents(NamedTuple):
    header: Header
    records: int
    events: int


def checked(file: Path) -> Contents:
    """Read it all, so that a damaged one is known before anything is restored."""
    lines = _lines(file, lambda _: None)
    try:
        header = msgspec.json.decode(next(lines, b""), type=Header)
    except msgspec.DecodeError:
        raise BadInput("not a backup of lineage-backend; `load` takes files of events") from None
    if header.version > VERSION:
        raise BadInput("a newer lineage-backend made it; upgrade this one")
    records, events, last = 0, 0, None
    for number, line in enumerate(lines, start=2):
        try:
            last = None if line.startswith(EVENT_START) else _DECODER.decode(line)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise BadInput(f"line {number} is damaged: {error}") from None
        events, records = events + (last is None), records + isinstance(last, Record)
    if last != Footer(records + events):
        raise BadInput("incomplete: its last line does not count the others")
    return Contents(header, records, events)


def record_lines(file: Path) -> Iterator[bytes]:
    lines = _lines(file, lambda _: None)
    next(lines)
    for line in lines:
        if line.startswith(EVENT_START) or isinstance(_DECODER.decode(line), Footer):
            return
        yield line


def events_in(file: Path, advance: Callable[[int], None]) -> Iterator[ScannedEvent]:
    numbered = enumerate(_lines(file, advance), start=1)
    events = ((line_number, line) for line_number, line in numbered if line.startswith(EVENT_START))
    for number, (line_number, line) in enumerate(events, start=1):
        try:
            yield ScannedEvent(
                number, line_number, line[len(EVENT_START) : -len(EVENT_END)].decode()
            )
        except UnicodeError:
            yield ScannedEvent(number, line_number, "", "not valid UTF-8")


def _lines(file: Path, advance: Callable[[int], None]) -> Iterator[bytes]:
    with opened(file, advance) as data:
        try:
            for line in data:
                if text := line.removeprefix(codecs.BOM_UTF8).strip():
                    yield text + b"\n"
        except Exception as error:
            raise BadInput(f"cannot be read to its end: {error}") from None
