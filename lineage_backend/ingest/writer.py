"""Lets requests that arrive together share a transaction."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from more_itertools import constrained_batches

from lineage_backend.core.errors import TooLarge, Unavailable
from lineage_backend.core.limits import DEFAULT_LIMITS, Limits, set_by
from lineage_backend.naming.key_rules import NO_RULES, KeyRules
from lineage_backend.openlineage.events import Event
from lineage_backend.store.database import Database, Runner
from lineage_backend.store.generations import lock_store
from .apply import apply_batch
from .batch import Batch

_log = logging.getLogger(__name__)

EVENTS_PER_TRANSACTION = 500
CHARACTERS_PER_TRANSACTION = 8 << 20
LARGE_BODY = 256 << 10
# One is parsed while the other is written.
_LARGE_AT_ONCE = 2


class Failure(NamedTuple):
    """Why an event was not stored. It is `retriable` if the fault is the server's."""

    reason: str
    retriable: bool


Failures = dict[str, Failure]


class _Request(NamedTuple):
    events: Sequence[Event]
    characters: int
    outcome: Future[Failures]


class Writer:
    """One thread writes; what arrives until it has the write lock goes into one transaction."""

    def __init__(self, database: Database, limits: Limits = DEFAULT_LIMITS) -> None:
        self._database, self.limits, self._rules = database, limits, NO_RULES
        self._waiting: deque[_Request] = deque()
        self._arrival = threading.Condition()
        self._turns = threading.Semaphore(_LARGE_AT_ONCE)
        threading.Thread(target=self._write_forever, name="writer", daemon=True).start()

    @contextmanager
    def turn(self, body_size: int) -> Iterator[None]:
        """Large bodies wait unparsed: parsing them early takes memory, and the writer's time."""
        is_large = body_size > LARGE_BODY
        if is_large and not self._turns.acquire(timeout=self.limits.wait_seconds):
            raise self._waited_too_long()
        try:
            yield
        finally:
            if is_large:
                self._turns.release()

    def write(self, events: Sequence[Event]) -> Failures:
        """Return once the events are committed. After Unavailable, some of them may be."""
        failures: Failures = {}
        for part in in_transactions(events):
            request = _Request(part, sum(len(event.text) for event in part), Future())
            with self._arrival:
                self._waiting.append(request)
                self._arrival.notify()
            try:
                failures |= request.outcome.result(self.limits.wait_seconds)
            except TimeoutError:
                request.outcome.cancel()
                raise self._waited_too_long() from None
        return failures

    def _waited_too_long(self) -> Unavailable:
        waited = f"The write has waited {self.limits.wait_seconds} s for Neo4j"
        return Unavailable(f"{waited}; {set_by('wait_seconds')}")

    def _write_forever(self) -> None:
        while True:
            with self._arrival:
                self._arrival.wait_for(lambda: self._waiting)
            self._serve()

    def _gather(self, gathered: list[_Request]) -> list[Event]:
        """Add the waiting requests that fit one transaction with these. Return their events."""
        known = len(gathered)
        events = sum(len(request.events) for request in gathered)
        characters = sum(request.characters for request in gathered)
        with self._arrival:
            while self._waiting:
                events += len(self._waiting[0].events)
                characters += self._waiting[0].characters
                is_full = events > EVENTS_PER_TRANSACTION or characters > CHARACTERS_PER_TRANSACTION
                if gathered and is_full:
                    break
                if (request := self._waiting.popleft()).outcome.set_running_or_notify_cancel():
                    gathered.append(request)
        return [event for request in gathered[known:] for event in request.events]

    def _serve(self) -> None:
        requests: list[_Request] = []
        try:
            failures = self._commit(self._gather(requests), partial(self._gather, requests))
        except Unavailable as error:
            for request in requests:
                request.outcome.set_exception(Unavailable(str(error)))
            return
        for request in requests:
            own = {event.id: failures[event.id] for event in request.events if event.id in failures}
            request.outcome.set_result(own)

    def _commit(
        self, events: list[Event], latecomers: Callable[[], list[Event]] = list
    ) -> Failures:
        """Halve a transaction that fails, so that one bad event fails no other."""

        def apply(batch: Batch, transaction: Runner) -> KeyRules:
            generations = lock_store(transaction)
            events.extend(late := latecomers())
            batch.add(late)
            return apply_batch(batch, generations, transaction, self.limits.run_edges)

        try:
            self._rules = self._database.transact(partial(apply, Batch(events, self._rules)))
        except Unavailable:
            raise
        except Exception as error:
            if len(events) > 1:
                middle = len(events) // 2
                return self._commit(events[:middle]) | self._commit(events[middle:])
            if isinstance(error, TooLarge):
                return {event.id: Failure(str(error), retriable=False) for event in events}
            _log.exception("An event could not be stored")
            failure = Failure(f"event: could not be stored: {error}", retriable=True)
            return {event.id: failure for event in events}
        return {}


def in_transactions(events: Iterable[Event]) -> Iterator[Sequence[Event]]:
    """Cut events into parts that each fit a transaction."""
    limits = CHARACTERS_PER_TRANSACTION, EVENTS_PER_TRANSACTION
    return constrained_batches(events, *limits, get_len=lambda e: len(e.text), strict=False)
