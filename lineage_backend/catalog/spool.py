"""Keeps the large parts of an answer in a temporary file, so that a reply can be of any size."""

import os
import tempfile
import weakref
from collections.abc import Iterator
from typing import IO, Any

import msgspec

# An answer holds this much of the events' text in memory. Later values are spooled, unless tiny.
_HELD_CHARACTERS = 8 << 20
_TINY_BYTES = 500
_READ_AT_ONCE = 1 << 20


class Spool:
    def __init__(self) -> None:
        self._seen, self._end = 0, 0
        self._file: IO[bytes] | None = None

    def note(self, text: str) -> None:
        """Count the event that the next values come from."""
        self._seen += len(text)

    def keep(self, value: Any) -> Any:
        """Return the value, or a `Spooled` that stands for it."""
        if self._seen <= _HELD_CHARACTERS:
            return value
        if len(encoded := msgspec.json.encode(value, order="sorted")) <= _TINY_BYTES:
            return value
        if self._file is None:
            file = tempfile.TemporaryFile()  # noqa: SIM115
            weakref.finalize(self, file.close)
            self._file = file
        self._file.write(encoded)
        self._file.flush()
        self._end += len(encoded)
        return Spooled(self, self._end - len(encoded), len(encoded))

    def read(self, start: int, length: int) -> bytes:
        assert self._file, "a Spooled is made only once there is a file"
        return os.pread(self._file.fileno(), length, start)


class Spooled:
    """A JSON value in a spool. Calling it gives the value."""

    def __init__(self, spool: Spool, start: int, length: int) -> None:
        self._spool, self._start, self.length = spool, start, length

    def __call__(self) -> Any:
        return msgspec.json.decode(b"".join(self.chunks()))

    def chunks(self) -> Iterator[bytes]:
        for done in range(0, self.length, _READ_AT_ONCE):
            yield self._spool.read(self._start + done, min(_READ_AT_ONCE, self.length - done))
