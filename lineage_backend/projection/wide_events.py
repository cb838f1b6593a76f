"""Applies the events that are too wide for one transaction, one after another."""

import logging
from collections.abc import Callable
from functools import partial
from typing import Any

from more_itertools import chunked

from lineage_backend.core.errors import TooLarge, Unavailable
from lineage_backend.store.changes import saved_work
from lineage_backend.store.changes.pending import Changes
from lineage_backend.store.connection.database import Database, OutOfMemory, Runner
from lineage_backend.store.connection.generations import (
    Generations,
    View,
    begin_replay,
    read_generations,
)
from lineage_backend.store.connection.leases import Lease
from lineage_backend.store.events import backlog
from lineage_backend.store.events.event_log import event_order
from .apply import changes_for, merged_runs
from .batch import Batch
from .follow_ups import follow_up
from .steps import Steps
from .summary_updates import SummaryUpdates

_log = logging.getLogger(__name__)
_NAMES_AT_ONCE = 250
_MOST_TRIES = 5


class _TooManyTries(Exception):
    def __str__(self) -> str:
        return f"{_MOST_TRIES} tries ended with the server stopped or Neo4j out of memory"


class WideEvents:
    def __init__(self, database: Database, lease: Lease, before_turn: Callable[[], object]) -> None:
        self._database, self._lease, self._before_turn = database, lease, before_turn
        # An outage is not the event's fault, so the try that it cut short counts once.
        self._interrupted: str | None = None
        # How often in a row Neo4j has had no memory for work that belongs to no event.
        self._tries_without_event = 0

    def apply_next(self) -> bool:
        """Return whether there was one."""
        live = read_generations(self._database).answering()
        steps = Steps(self._database, live, self._lease, self._before_turn, is_live=True)
        event_id, tries = steps.in_turn(lambda view, _: backlog.next_wide(view.runner)) or (None, 0)
        # What is left over is of the event that was begun, if there is one.
        at_fault = event_id if tries else None
        try:
            self._count_try(at_fault, tries)
            steps.resume()
            if event_id:
                if not at_fault:
                    self._count_try(at_fault := event_id, tries)
                self._apply(event_id, steps)
        except Unavailable as error:
            is_outage = not isinstance(error, OutOfMemory)
            self._interrupted = at_fault if is_outage else None
            self._tries_without_event += not (is_outage or at_fault)
            raise
        except TooLarge:
            backlog.refuse(self._database, event_id or "")
        except Exception as error:
            self._give_up(steps, at_fault, error)
        self._interrupted, self._tries_without_event = None, 0
        return event_id is not None

    def _count_try(self, event_id: str | None, tries: int) -> None:
        if event_id and event_id == self._interrupted:
            return
        if (tries if event_id else self._tries_without_event) >= _MOST_TRIES:
            raise _TooManyTries
        if event_id:
            backlog.count_try(self._database, event_id, tries + 1)

    def _give_up(self, steps: Steps, event_id: str | None, error: Exception) -> None:
        """Other events go on at once, and a replay removes the steps that are written."""

        def drop_the_rest(view: View, state: Generations) -> None:
            saved_work.drop_all(view)
            damaged = state._replace(reservation=None, damaged=True)
            begin_replay(view.runner, damaged, state.rules_ahead)
            if event_id:
                set_aside(view.runner, event_id, error)

        steps.in_turn(drop_the_rest)
        _log.error("Wide work is given up, and the graph is rebuilt without it: %s", error)

    def _apply(self, event_id: str, steps: Steps) -> None:
        for event, most_edges in backlog.read_pending(self._database, [event_id]):
            batch = Batch([event], steps.view.ids.rules, event_order(self._database))
            if most_edges:
                merged_runs(batch, steps.view, {event_id: most_edges})
                backlog.lift_limit(self._database, event_id)
            _write_names(batch, steps)
            follow_up(steps, steps.write(partial(changes_for, batch)))
            steps.write(partial(_applied, event_id))
            backlog.mark_applied(self._database, [event_id])


def set_aside(runner: Runner, event_id: str, error: Exception) -> None:
    reason = str(error) if isinstance(error, _TooManyTries) else f"{type(error).__name__}: {error}"
    _log.error("The event %s is set aside: %r", event_id, reason, exc_info=error)
    backlog.set_aside(runner, event_id, reason)


def _write_names(batch: Batch, steps: Steps) -> None:
    """Take these out of the batch, so that the rest need not reserve the run's inputs."""

    def named(part: dict[str, Any], view: View) -> Changes:
        return SummaryUpdates(view, batch.order, Changes(view), **part).collect()

    for kind, listed in (("seen_terms", batch.terms), ("named", batch.named)):
        for part in chunked(listed.items(), _NAMES_AT_ONCE):
            follow_up(steps, steps.write(partial(named, {kind: dict(part)})))
    batch.terms, batch.named = {}, {}


def _applied(event_id: str, view: View) -> Changes:
    changes = Changes(view)
    changes.add_applied([event_id])
    return changes
