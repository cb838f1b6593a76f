"""A source yields events. `cli/upload.py` posts them in batches, and reports the faults."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple


class SourceEvent(NamedTuple):
    """An event's JSON, or why there is none. `number` and `line` say where it was, from 1."""

    number: int
    line: int
    text: str
    fault: str | None = None


def numbered(texts: Iterable[str]) -> Iterator[SourceEvent]:
    return (SourceEvent(number, 1, text) for number, text in enumerate(texts, start=1))
