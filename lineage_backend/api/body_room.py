"""Bounds the bytes of request bodies that a worker has in memory at once."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from lineage_backend.intake.waiting import waited_too_long

SMALL_BODY = 256 << 10
# Events in a larger body are read by a process of their own.
LARGE_BODY = 8 << 20
# So one large body, or two usual batches, still leave room for others.
_ROOM = 12 << 20


@dataclass(eq=False)
class _Body:
    size: int
    is_let_in: bool = False


class BodyRoom:
    """Bodies are let in as they came, but one may pass another whose wait it cannot lengthen."""

    def __init__(self, wait_seconds: int) -> None:
        self._wait_seconds, self._changed = wait_seconds, threading.Condition()
        self._bodies: list[_Body] = []

    @contextmanager
    def taken(self, size: int) -> Iterator[None]:
        """A small body never waits."""
        if size <= SMALL_BODY:
            yield
            return
        body = _Body(min(size, LARGE_BODY))
        try:
            with self._changed:
                self._bodies.append(body)
                self._let_in()
                if not self._changed.wait_for(lambda: body.is_let_in, self._wait_seconds):
                    raise waited_too_long("other large bodies", self._wait_seconds)
            yield
        finally:
            with self._changed:
                self._bodies.remove(body)
                self._let_in()

    def _let_in(self) -> None:
        free = _ROOM - _held(self._bodies)
        for place, body in enumerate(self._bodies):
            if not body.is_let_in and body.size <= free:
                body.is_let_in, free = True, free - body.size
            elif not body.is_let_in:
                # It must fit once those before it have left, whatever has passed it by then.
                free = min(free, _ROOM - body.size - _held(self._bodies[place:]))
        self._changed.notify_all()


def _held(bodies: list[_Body]) -> int:
    return sum(each.size for each in bodies if each.is_let_in)
