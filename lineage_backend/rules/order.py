"""The order of events and of statements. Arrival plays no part in it."""

from collections.abc import Callable
from functools import cache
from typing import Generic, NamedTuple, TypeVar

from msgspec import Struct

Value = TypeVar("Value")


class Stamp(NamedTuple):
    """A place in the order: (time, run id) for a run, (time, "", type, id) for an event."""

    time: int
    run_id: str = ""
    rank: int = 0
    event_id: str = ""


class Stamped(Struct, Generic[Value], frozen=True, array_like=True):
    stamp: Stamp
    value: Value


class Order:
    """Compares stamps. Events of one time and type go by their canonical text.

    That text is too long to keep in a stamp and seldom needed, so it is asked for on a tie.
    """

    def __init__(self, canonical_text_of: Callable[[str], str]) -> None:
        self._text_of = cache(canonical_text_of)

    def before(self, a: Stamp, b: Stamp) -> bool:
        if a.time == b.time and a != b and (a.run_id, a.rank) == (b.run_id, b.rank):
            return self._text_of(a.event_id) < self._text_of(b.event_id)
        return a < b

    def earliest(self, a: Stamped[Value], b: Stamped[Value]) -> Stamped[Value]:
        return b if self.before(b.stamp, a.stamp) else a

    def latest(self, a: Stamped[Value] | None, b: Stamped[Value] | None) -> Stamped[Value] | None:
        if a is None or b is None:
            return a or b
        return b if self.before(a.stamp, b.stamp) else a
