"""Makes events durable, with no write lock. Requests that arrive together share a transaction."""

import logging
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import NamedTuple

from cachetools import LRUCache
from more_itertools import constrained_batches

from lineage_backend.core.errors import Unavailable
from lineage_backend.core.limits import DEFAULT_LIMITS, Limits
from lineage_backend.model.sizes import HEAVY, WEIGHT_OF_A_BATCH
from lineage_backend.store.connection.generations import Generation, View
from lineage_backend.store.events.appending import append
from .arrivals import Arrival
from .waiting import Backlog, waited_too_long

_log = logging.getLogger(__name__)

_EVENTS_IN_A_TRANSACTION = 500
_CHARACTERS_IN_A_TRANSACTION = 8 << 20
# A request with more events is a bulk load. One with more text gets a transaction of its own.
_FEW_EVENTS = 100
_FEW_CHARACTERS = 256 << 10
_QUERIES_REMEMBERED = 20_000


class _Request(NamedTuple):
    arrivals: Sequence[Arrival]
    awaited: Future[set[str]]


class _NotStored(Unavailable):
    """Neo4j is up and refuses, perhaps by an index that someone has added, and only one event."""


class Writer:
    def __init__(self, waits: Backlog, limits: Limits = DEFAULT_LIMITS) -> None:
        self._database, self.backlog, self.limits = waits.database, waits, limits
        self._live, self._requests = Generation(0, None), SimpleQueue[_Request]()
        self._seen, self._seen_lock = LRUCache[bytes, bool](_QUERIES_REMEMBERED), threading.Lock()
        threading.Thread(target=self._append_forever, name="writer", daemon=True).start()

    def append(self, arrivals: Sequence[Arrival]) -> set[str]:
        """Return the ids of those whose sender must wait. After Unavailable, some may be stored."""
        awaited, arrivals = set[str](), list(map(self._weighed, arrivals))
        weight = sum(each.stored.weight for each in arrivals)
        is_bulk = len(arrivals) > _FEW_EVENTS or weight > WEIGHT_OF_A_BATCH
        most = _CHARACTERS_IN_A_TRANSACTION, min(_EVENTS_IN_A_TRANSACTION, self.limits.backlog)
        for part in constrained_batches(
            arrivals, *most, get_len=_share_of_transaction, strict=False
        ):
            if is_bulk:
                with self.backlog.room(self.limits, _weight_ahead(part)):
                    awaited |= self._append(part)
            elif sum(each.length for each in part) > _FEW_CHARACTERS:
                awaited |= self._append(part)
            else:
                awaited |= self._append_with_others(part)
        return awaited

    def _weighed(self, arrival: Arrival) -> Arrival:
        """SQL that this worker has not seen lately is most likely still to be parsed."""
        if not arrival.query or arrival.stored.is_wide:
            return arrival
        digest, length = arrival.query
        with self._seen_lock:
            is_seen, self._seen[digest] = self._seen.get(digest), True
        if is_seen:
            return arrival
        weight = arrival.stored.weight + min(length, WEIGHT_OF_A_BATCH // 2)
        return arrival._replace(stored=arrival.stored._replace(weight=weight))

    def _append_with_others(self, arrivals: Sequence[Arrival]) -> set[str]:
        self._requests.put(request := _Request(arrivals, Future()))
        try:
            return request.awaited.result(self.limits.wait_seconds)
        except TimeoutError:
            request.awaited.cancel()
            raise waited_too_long("Neo4j", self.limits.wait_seconds) from None

    def _append_forever(self) -> None:
        while True:
            requests = [
                each for each in self._gathered() if each.awaited.set_running_or_notify_cancel()
            ]
            self._append_together(requests)

    def _append_together(self, requests: list[_Request]) -> None:
        try:
            awaited = self._append([a for each in requests for a in each.arrivals])
        except Unavailable as error:
            for request in requests:
                if isinstance(error, _NotStored) and requests[1:]:
                    self._append_together([request])
                else:
                    request.awaited.set_exception(type(error)(str(error)))
        else:
            for request in requests:
                request.awaited.set_result(awaited & {each.id for each in request.arrivals})

    def _gathered(self) -> list[_Request]:
        """They become one node of the backlog, which the projector takes whole."""
        requests, events, weight = list[_Request](), 0, 0
        with suppress(Empty):
            while events < _EVENTS_IN_A_TRANSACTION and weight < WEIGHT_OF_A_BATCH:
                requests.append(request := self._requests.get(block=not requests))
                events += len(request.arrivals)
                weight += sum(each.stored.weight for each in request.arrivals)
        return requests

    def _append(self, arrivals: Sequence[Arrival]) -> set[str]:
        view, events = View(self._database, self._live), [each.stored for each in arrivals]
        try:
            awaited, self._live = append(view, events, self.limits)
        except Unavailable:
            # The backlog may be full.
            self.backlog.wake()
            raise
        except Exception as error:
            _log.exception("Events could not be stored")
            raise _NotStored(f"Neo4j could not store the event: {error}") from error
        return awaited


def _weight_ahead(part: Sequence[Arrival]) -> int:
    """Return how much may be pending when the part is stored.

    The projector reads a long batch while it writes the one before. A few heavy events gain nothing
    by coming early, and readers would wait for them too.
    """
    is_heavy = sum(each.stored.weight for each in part) > HEAVY * len(part)
    return WEIGHT_OF_A_BATCH // 4 if is_heavy else WEIGHT_OF_A_BATCH


def _share_of_transaction(arrival: Arrival) -> int:
    """Return it in characters, so that one limit bounds both the text and the weight."""
    weight = arrival.stored.weight
    return max(arrival.length, weight * _CHARACTERS_IN_A_TRANSACTION // WEIGHT_OF_A_BATCH)
