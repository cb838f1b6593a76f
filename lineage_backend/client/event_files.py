"""Opens event files as people save them: gzip, any UTF, any line ending."""

import gzip
import io
import json
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import BinaryIO

from lineage_backend.client.scanner import ScannedEvent, scan
from lineage_backend.core.errors import BadInput
from lineage_backend.openlineage.documents import GZIP_MAGIC

STANDARD_INPUT = Path("-")
SUFFIXES = (".json", ".ndjson", ".jsonl")
_HEAD = 4


def files_in(folder: Path) -> tuple[list[Path], list[Path]]:
    """Return a folder's event files and its other files. Hidden ones are neither."""
    visible = sorted(
        file
        for file in folder.rglob("*")
        if file.is_file() and not any(p.startswith(".") for p in file.relative_to(folder).parts)
    )
    others = [f for f in visible if not f.name.lower().removesuffix(".gz").endswith(SUFFIXES)]
    return sorted(set(visible) - set(others)), others


def read_events(file: Path, advance: Callable[[int], None]) -> Iterator[ScannedEvent]:
    """`advance` is told of the bytes read. A file that breaks off yields what came before."""
    fault: Exception | None = None

    def read_lines(size: int) -> list[str]:
        nonlocal fault
        lines = []
        try:
            while size > 0 and not fault and (line := text.readline()):
                lines.append(line)
                size -= len(line)
        except (OSError, EOFError, zlib.error, UnicodeError) as error:
            fault = error
        return lines

    try:
        with nullcontext(sys.stdin.buffer) if file == STANDARD_INPUT else file.open("rb") as data:
            text = _as_text(data, advance)
            yield from scan(read_lines)
    except (OSError, EOFError, zlib.error) as error:
        fault = error
    if fault:
        raise BadInput(f"cannot be read to its end: {getattr(fault, 'strerror', None) or fault}")


def _as_text(data: BinaryIO, advance: Callable[[int], None]) -> io.TextIOWrapper:
    raw = _Peeked(data, advance)
    if raw.head.startswith(GZIP_MAGIC):
        raw = _Peeked(gzip.GzipFile(fileobj=io.BufferedReader(raw)), lambda _: None)
    encoding = json.detect_encoding(raw.head)
    return io.TextIOWrapper(io.BufferedReader(raw), encoding, errors="surrogateescape")


class _Peeked(io.RawIOBase):
    """A stream whose first bytes are known, even if it is a pipe."""

    def __init__(self, stream: BinaryIO | gzip.GzipFile, advance: Callable[[int], None]) -> None:
        self.head = self._unread = stream.read(_HEAD)
        self._stream, self._advance = stream, advance

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        data, self._unread = self._unread or self._stream.read1(len(buffer)), b""  # type: ignore[union-attr]
        buffer[: len(data)] = data
        self._advance(len(data))
        return len(data)
