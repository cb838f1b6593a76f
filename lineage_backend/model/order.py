"""The order of events and of statements. Arrival plays no part in it."""

import json
from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache
from typing import Generic, NamedTuple, TypeVar

from msgspec import Struct

from lineage_backend.openlineage.documents import canonical_text

Value = TypeVar("Value")
Key = TypeVar("Key", bound=Hashable)
_TEXTS_REMEMBERED = 16


class Stamp(NamedTuple):
    """A position in the order: (time, run id) for a run, (time, "", type, id) for an event.

    `position` orders the datasets within one event.
    """

    time: int
    run_id: str = ""
    rank: int = 0
    event_id: str = ""
    position: int = 0

    def at(self, position: int) -> "Stamp":
        return Stamp(self.time, self.run_id, self.rank, self.event_id, position)


class Stamped(Struct, Generic[Value], frozen=True, array_like=True):
    stamp: Stamp
    value: Value


class Order:
    """Compares stamps. Events of one time and type go by their canonical text.

    That text is too long to keep in a stamp and seldom needed, so it is asked for on a tie.
    """

    def __init__(self, text_of: Callable[[str], str]) -> None:
        remembered = lru_cache(_TEXTS_REMEMBERED)
        self._text_of = remembered(lambda event_id: canonical_text(json.loads(text_of(event_id))))

    def before(self, a: Stamp, b: Stamp) -> bool:
        if a.time == b.time and a.event_id != b.event_id and a[1:3] == b[1:3]:
            return self._text_of(a.event_id) < self._text_of(b.event_id)
        return a < b

    def last(self, stamps: Iterable[Stamp | None]) -> Stamp | None:
        found = None
        for stamp in filter(None, stamps):
            if found is None or self.before(found, stamp):
                found = stamp
        return found

    def earliest(self, a: Stamped[Value], b: Stamped[Value]) -> Stamped[Value]:
        return b if self.before(b.stamp, a.stamp) else a

    def latest(self, a: Stamped[Value] | None, b: Stamped[Value] | None) -> Stamped[Value] | None:
        if a is None or b is None:
            return a or b
        return b if self.before(a.stamp, b.stamp) else a

    def latest_each(self, pairs: Iterable[tuple[Key, Stamped[Value]]]) -> dict[Key, Stamped[Value]]:
        return merged_by_key(pairs, lambda a, b: b if self.before(a.stamp, b.stamp) else a)


def greater(a: Value | None, b: Value | None) -> Value | None:
    """Return the greater of those that are given."""
    return b if a is None else a if b is None else max(a, b)  # type: ignore[call-overload]


def latest_of_each(
    seen: Iterable[Value], key: Callable[[Value], Hashable], most: int
) -> tuple[Value, ...]:
    """Keep the greatest under each key, and of those the `most` greatest, in falling order."""
    each_once = {key(each): each for each in sorted(seen)}  # type: ignore[type-var]
    return tuple(sorted(each_once.values(), reverse=True)[:most])  # type: ignore[type-var]


def merged_by_key(
    pairs: Iterable[tuple[Key, Value]], merge: Callable[[Value, Value], Value]
) -> dict[Key, Value]:
    found: dict[Key, Value] = {}
    for key, value in pairs:
        found[key] = merge(found[key], value) if key in found else value
    return found
