"""Applies the events that are too wide for one transaction, one after another."""

import logging
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from more_itertools import chunked

from lineage_backend.core.errors import TooLarge, Unavailable
from lineage_backend.store import backlog
from lineage_backend.store.changes.pending import Changes
from lineage_backend.store.database import Database, OutOfMemory
from lineage_backend.store.event_log import event_order
from lineage_backend.store.generations import View, read_generations
from lineage_backend.store.leases import Lease
from .apply import changes_for, merged_runs
from .batch import Batch
from .follow_ups import follow_up
from .steps import Steps
from .summary_updates import SummaryUpdates

_log = logging.getLogger(__name__)
_NAMES_AT_ONCE = 250
_MOST_TRIES = 5


class WideEvents:
    def __init__(self, database: Database, lease: Lease, before_turn: Callable[[], object]) -> None:
        self._database, self._lease, self._before_turn = database, lease, before_turn
        # An outage is not the event's fault, so the try that it cut short counts once.
        self._interrupted: str | None = None

    def apply_next(self) -> bool:
        """Return whether there was one."""
        live = read_generations(self._database).answering()
        steps = Steps(self._database, live, self._lease, self._before_turn, is_live=True)
        steps.resume()
        if not (found := backlog.next_wide(self._database)):
            return False
        event_id, tries = found
        if event_id != self._interrupted:
            if tries >= _MOST_TRIES:
                reason = f"{tries} tries ended with the server stopped or Neo4j out of memory"
                set_aside(self._database, event_id, reason)
                return True
            backlog.update(self._database, event_id, tries=tries + 1)
        self._interrupted = None
        try:
            self._apply(event_id, steps)
        except Unavailable as error:
            self._interrupted = None if isinstance(error, OutOfMemory) else event_id
            raise
        except TooLarge:
            backlog.refuse(self._database, event_id)
        except Exception as error:
            set_aside(self._database, event_id, f"{type(error).__name__}: {error}")
        return True

    def _apply(self, event_id: str, steps: Steps) -> None:
        for event, most_edges in backlog.read_pending(self._database, [event_id]):
            batch = Batch([event], steps.view.ids.rules, event_order(self._database))
            if most_edges:
                merged_runs(batch, steps.view, {event_id: most_edges})
                backlog.update(self._database, event_id, most_edges=None)
            _write_names(batch, steps)
            follow_up(steps, steps.write(partial(changes_for, batch)))
            steps.write(partial(_applied, event_id))
            backlog.mark_applied(self._database, [event_id])


def set_aside(database: Database, event_id: str, reason: str) -> None:
    _log.error("The event %s is set aside: %r", event_id, reason, exc_info=sys.exception())
    backlog.set_aside(database, event_id, reason)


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
