"""Reads a backup's file, gzip or not."""

import codecs
import json
from collections.abc import Callable, Iterable, Iterator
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


def checked(data: Iterable[bytes]) -> Contents:
    """Read it all, so that a damaged one is known before anything is restored."""
    lines = _filled(data)
    try:
        header = msgspec.json.decode(next(lines, (1, b""))[1], type=Header)
    except msgspec.DecodeError:
        raise BadInput("not a backup of lineage-backend; `load` takes files of events") from None
    if header.version > VERSION:
        raise BadInput("a newer lineage-backend made it; upgrade this one")
    records, events, last = 0, 0, None
    for number, line in lines:
        try:
            last = None if line.startswith(EVENT_START) else _DECODER.decode(line)
            if last is None:
                _check_event(line)
        except (msgspec.DecodeError, UnicodeError, BadInput) as error:
            raise BadInput(f"line {number} is damaged: {error}") from None
        events, records = events + (last is None), records + isinstance(last, Record)
    if last != Footer(records + events):
        raise BadInput("incomplete: its last line does not count the others")
    return Contents(header, records, events)


def record_lines(file: Path) -> Iterator[bytes]:
    lines = _lines(file, lambda _: None)
    next(lines)
    for _, line in lines:
        if line.startswith(EVENT_START) or isinstance(_DECODER.decode(line), Footer):
            return
        yield line


def events_in(file: Path, advance: Callable[[int], None]) -> Iterator[ScannedEvent]:
    events = (each for each in _lines(file, advance) if each[1].startswith(EVENT_START))
    for number, (line_number, line) in enumerate(events, start=1):
        yield ScannedEvent(number, line_number, _event_in(line).decode())


def _check_event(line: bytes) -> None:
    try:
        if not line.endswith(EVENT_END):
            raise BadInput("cut short")
        json.loads(_event_in(line).decode())
    except (ValueError, RecursionError) as error:
        raise BadInput(f"its event is cut short, or not JSON ({error})") from None


def _event_in(line: bytes) -> bytes:
    return line[len(EVENT_START) : -len(EVENT_END)]


def _lines(file: Path, advance: Callable[[int], None]) -> Iterator[tuple[int, bytes]]:
    with opened(file, advance) as data:
        yield from _filled(data)


def _filled(data: Iterable[bytes]) -> Iterator[tuple[int, bytes]]:
    """Yield the lines that are not blank, with their numbers."""
    number = 0
    try:
        for number, line in enumerate(data, start=1):
            if text := line.removeprefix(codecs.BOM_UTF8).strip():
                yield number, text + b"\n"
    except Exception as error:
        raise BadInput(f"cannot be read to its end, past line {number}: {error}") from None
