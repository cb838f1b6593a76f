"""Finds the events that later ones repeat, so that the graph is the same without them.

Two events are alike if all that the rules read of them is equal, but for their time and their run.
A statement is a repeat if a later one, begun after its end, is made of like events in like order.
One repeat of each kind stays if its job has left that kind and come back, which shows its turns.
A heartbeat is a repeat if its run's next event is alike, and it is not the run's first.
"""

import json
from collections.abc import Callable
from hashlib import blake2b
from typing import NamedTuple

from msgspec import msgpack
from msgspec.structs import replace

from lineage_backend.model.checks import name_of
from lineage_backend.naming.names import JobName
from lineage_backend.openlineage.documents import canonical_text
from lineage_backend.openlineage.events import Event, EventType
from lineage_backend.openlineage.facets import CheckResult


class Repeat(NamedTuple):
    statement: str
    events: list[str]


class _Seen(NamedTuple):
    id: str
    time: int
    type: EventType
    likeness: bytes


class _Reading:
    """One statement, read backwards. `instant` has its earliest events so far."""

    def __init__(self, latest_time: int, events: int) -> None:
        self.latest_time, self.unread = latest_time, events
        self.instant: list[_Seen] = []
        self.kept: list[str] = []
        self.likeness, self._next = b"", b""

    def close_instant(self, text_of: Callable[[str], str], *, is_first: bool) -> list[str]:
        """Return the id of its event if that is a repeated heartbeat."""
        events, self.instant = self.instant, []
        if len(events) > 1:
            events.sort(key=lambda each: (each.type, canonical_text(json.loads(text_of(each.id)))))
        likeness, ids = _digest(b"".join(e.likeness for e in events)), [e.id for e in events]
        is_repeat = likeness == self._next and [e.type for e in events] == [EventType.RUNNING]
        if not is_repeat:
            self.likeness, self._next = _digest(self.likeness + likeness), likeness
        elif not is_first:
            return ids
        self.kept += ids
        return []


class Repeats:
    """Is shown events from the newest to the oldest."""

    def __init__(self, text_of: Callable[[str], str]) -> None:
        self._text_of = text_of
        self._readings: dict[str, _Reading] = {}
        self._begun_at: dict[bytes, int] = {}
        self._next_of_job: dict[JobName, bytes] = {}
        self._with_earlier_turn: set[bytes] = set()
        self._heartbeats: list[str] = []
        self._statements: list[Repeat] = []

    def read(
        self, event: Event, statement: str, events: int, sql: object, *, must_stay: bool
    ) -> None:
        """`events` counts the statement's. One with any that is never shown is no repeat.

        `sql` is what the rules keep of the statement's queries, and counts in place of their texts.
        """
        reading = self._readings.setdefault(statement, _Reading(event.time, events))
        if reading.instant and reading.instant[0].time != event.time:
            self._heartbeats += reading.close_instant(self._text_of, is_first=False)
        likeness = event.id.encode() if must_stay else _likeness(event, sql)
        reading.instant.append(_Seen(event.id, event.time, event.type, likeness))
        reading.unread -= 1
        if reading.unread == 0:
            del self._readings[statement]
            reading.close_instant(self._text_of, is_first=True)
            begun_at = self._begun_at.setdefault(likeness := reading.likeness, event.time)
            ends_a_turn = self._is_followed_by_another_kind(event, likeness)
            if begun_at <= reading.latest_time:
                return
            if ends_a_turn and likeness not in self._with_earlier_turn:
                self._with_earlier_turn.add(likeness)
            else:
                self._statements.append(Repeat(statement, reading.kept))

    def _is_followed_by_another_kind(self, event: Event, likeness: bytes) -> bool:
        if not (event.job and event.run):
            return False
        following = self._next_of_job.get(event.job.name, likeness)
        self._next_of_job[event.job.name] = likeness
        return following != likeness

    def take(self) -> tuple[list[str], list[Repeat]]:
        """Return the heartbeats and the statements found since the last call."""
        found = self._heartbeats, self._statements
        self._heartbeats, self._statements = [], []
        return found


def _likeness(event: Event, sql: object) -> bytes:
    job = event.job and (replace(event.job, query=None), bool(event.job.query), sql)
    if run := event.run:
        run = replace(run, id="", parent_id=run.parent_id and "some", checks=_outcomes(run.checks))
    sides = [
        [replace(each, facet_digests={}, rows=None, checks=_outcomes(each.checks)) for each in side]
        for side in (event.inputs, event.outputs)
    ]
    return _digest(msgpack.encode([event.type, run, job, sides], order="deterministic"))


def _outcomes(checks: tuple[CheckResult, ...]) -> tuple[CheckResult, ...]:
    """What a check has found counts only as far as it tells dbt's skips from failures."""
    return tuple(
        each._replace(actual=each.actual if each.actual in ("0", None) else "some", expected=None)
        for each in sorted(checks, key=lambda each: (name_of(each), each.outcome))
    )


def _digest(data: bytes) -> bytes:
    return blake2b(data, digest_size=16).digest()
