"""Applies pending events in batches. One that does not fit a batch holds up no other."""

from collections.abc import Callable, Set
from functools import partial
from typing import NamedTuple

from more_itertools import constrained_batches

from lineage_backend.core.errors import TooLarge, Unavailable
from lineage_backend.model.sizes import WEIGHT_OF_A_BATCH
from lineage_backend.store.changes import saved_work
from lineage_backend.store.connection.database import Database, OutOfMemory, Runner
from lineage_backend.store.connection.generations import Generation, Generations, View, lock_store
from lineage_backend.store.connection.guards import Reserved, ShortTurn, TooWide
from lineage_backend.store.events import backlog
from lineage_backend.store.events.backlog import Work
from lineage_backend.store.events.event_log import event_order
from .apply import EventGone
from .batch import Batch
from .short_turn import apply_at_once
from .sql_parser import SECONDS_IN_A_BATCH, SlowToParse
from .steps import ROWS_IN_A_TURN
from .wide_events import set_aside

EVENTS_IN_A_BATCH = 500
# A batch may write this many rows for each event, beyond what one event alone may.
_ROWS_AN_EVENT = 60


class ReadBatch(NamedTuple):
    batch: Batch
    most_edges: dict[str, int]


def next_batch(work: Work) -> list[str]:
    def share(together: tuple[list[str], int]) -> int:
        return max(len(together[0]) * WEIGHT_OF_A_BATCH // EVENTS_IN_A_BATCH, together[1])

    parts = constrained_batches(work.small, WEIGHT_OF_A_BATCH, get_len=share, strict=False)
    return [event_id for ids, _ in next(parts, ()) for event_id in ids]


class SmallEvents:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._reservation: str | None = None
        self._reserved: Set[str] = frozenset()
        # These need a summary that is reserved.
        self.waiting: set[str] = set()

    def note(self, reservation: str | None) -> None:
        if reservation != self._reservation:
            self.waiting = set()

    def read(self, ids: list[str], live: Generation) -> ReadBatch:
        pending = backlog.read_pending(self._database, ids)
        rules, order = View(self._database, live).ids.rules, event_order(self._database)
        limits = {event.id: most for event, most in pending if most}
        events = (each.event for each in pending)
        return ReadBatch(Batch(events, rules, order, SECONDS_IN_A_BATCH), limits)

    def apply(
        self,
        ids: list[str],
        live: Generation,
        read: ReadBatch | None = None,
        before_writing: Callable[[], object] = lambda: None,
    ) -> None:
        """A batch that fails is halved, until the event that is the cause stands alone."""
        try:
            given = read or self.read(ids, live)
            self._database.transact(partial(self._write, given, before_writing))
        except Exception as error:
            if isinstance(error, Unavailable) and not isinstance(error, OutOfMemory):
                raise
            if isinstance(error, SlowToParse):
                for event_id in error.events:
                    self._divert(event_id, error)
                if others := [each for each in ids if each not in error.events]:
                    self.apply(others, live)
            elif middle := len(ids) // 2:
                self.apply(ids[:middle], live)
                self.apply(ids[middle:], live)
            else:
                self._divert(ids[0], error)
        else:
            backlog.mark_applied(self._database, ids)

    def _write(
        self, given: ReadBatch, before_writing: Callable[[], object], transaction: Runner
    ) -> None:
        state = lock_store(transaction)
        rows = ROWS_IN_A_TURN + _ROWS_AN_EVENT * len(given.batch.events)
        guard = ShortTurn(self._reserved_in(state, transaction), rows)
        view = View(transaction, state.answering(), guard=guard)
        apply_at_once(given.batch, view, given.most_edges, before_writing)

    def _reserved_in(self, state: Generations, transaction: Runner) -> Set[str]:
        if state.reservation != self._reservation:
            view = View(transaction, state.answering())
            self._reserved = saved_work.reserved_ids(view) if state.reservation else frozenset()
            self._reservation, self.waiting = state.reservation, set()
        return self._reserved

    def _divert(self, event_id: str, error: Exception) -> None:
        if isinstance(error, Reserved):
            self.waiting.add(event_id)
        elif isinstance(error, TooWide | OutOfMemory):
            backlog.mark_wide(self._database, event_id)
        elif isinstance(error, TooLarge):
            backlog.refuse(self._database, event_id)
        elif not isinstance(error, EventGone):
            set_aside(self._database, event_id, error)
