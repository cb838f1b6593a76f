"""Waiting for the projector: to answer a question, to find room, or to let new events go first."""

import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from operator import not_
from typing import TypeVar

from tenacity import Retrying, retry_if_result, stop_after_delay, wait_exponential

from lineage_backend.core.errors import Unavailable
from lineage_backend.core.limits import Limits, set_by
from lineage_backend.model.sizes import WEIGHT_OF_A_BATCH
from lineage_backend.store.catalog import search_index
from lineage_backend.store.changes import saved_work
from lineage_backend.store.connection.database import Database
from lineage_backend.store.connection.generations import View, read_generations
from lineage_backend.store.connection.guards import Guard
from lineage_backend.store.events import backlog

_Found = TypeVar("_Found")

# A bulk sender waits while the projector is this far behind: about a second of its work each.
_ROOMY_EVENTS = 1500
_ROOMY_DOCUMENTS = 1000
_GIVES_WAY_S = 0.5


def poll(look: Callable[[], _Found], seconds: float, longest_pause: float = 0.05) -> _Found | None:
    """Look, ever less often, until something is found. Return None if the time runs out."""
    return Retrying(
        retry=retry_if_result(not_),
        wait=wait_exponential(0.004, max=longest_pause, exp_base=1.3),
        stop=stop_after_delay(seconds),
        retry_error_callback=lambda _: None,
    )(look)


class Backlog:
    """`wake` hurries this server's projector. `check` may raise, to end a wait early."""

    def __init__(
        self,
        database: Database,
        wake: Callable[[], None] = lambda: None,
        check: Callable[[], None] = lambda: None,
    ) -> None:
        self.database, self.wake, self._check = database, wake, check
        self._bulk_sender = threading.Lock()

    def await_acknowledged(self, seconds: float) -> None:
        """Return once the graph shows every event that has been acknowledged so far."""
        if not self._catch_up(seconds):
            state = backlog.backlog_state(self.database)
            raise Unavailable(
                f"The graph is behind, so an answer would be out of date. Events waiting: "
                f"{state.events:,}, the oldest for {state.oldest_seconds:.0f} s. "
                f"This request has waited {seconds:g} s for them; {set_by('query_seconds')}."
            )

    def await_search(self, seconds: float) -> None:
        """Return once search shows all that the graph does now."""
        stale, turn = search_index.count_stale(self._live(), 1)
        if stale and not self._wait(
            lambda: not search_index.count_stale(self._live(), 1, turn)[0], seconds
        ):
            raise Unavailable(
                "Search is behind, so an answer would be out of date. "
                f"This request has waited {seconds:g} s for it; {set_by('query_seconds')}."
            )

    def await_binding(self, seconds: int) -> None:
        """Return once SQL is bound to the columns that databuilder has loaded so far."""

        def is_done() -> bool:
            return not saved_work.has_any_from_load(self._live())

        if not (is_done() or self._wait(is_done, seconds)):
            raise waited_too_long("SQL to be bound to its columns, which are stored", seconds)

    def await_repair(self, seconds: int) -> None:
        """Return once the graph has no trace of an event that failed half way."""
        if not self._wait(lambda: not read_generations(self.database).damaged, seconds):
            raise waited_too_long("the graph to be rebuilt without what failed", seconds)

    @contextmanager
    def room(self, limits: Limits, most_weight: int = WEIGHT_OF_A_BATCH) -> Iterator[None]:
        """Keep bulk senders from running so far ahead that readers would have to wait long.

        They queue, so that only one at a time asks the store, and two do not take the same room.
        """

        def has_room() -> bool:
            state, _, weight = backlog.backlog_load(self.database)
            if state.events >= min(_ROOMY_EVENTS, limits.backlog) or weight >= most_weight:
                return False
            return search_index.count_stale(self._live(), _ROOMY_DOCUMENTS)[0] < _ROOMY_DOCUMENTS

        deadline = time.monotonic() + limits.wait_seconds
        with ExitStack() as held:
            if is_first := self._bulk_sender.acquire(timeout=limits.wait_seconds):
                held.callback(self._bulk_sender.release)
            if not (is_first and (has_room() or self._wait(has_room, deadline - time.monotonic()))):
                raise waited_too_long("room in the backlog", limits.wait_seconds)
            yield
        self.wake()

    def await_outcomes(self, ids: Collection[str], seconds: int) -> dict[str, str | None]:
        """Return why each event is set aside, or None if it is applied. A refused one is absent."""

        def outcomes() -> list[dict[str, str | None]]:
            found = backlog.outcomes(self.database, ids)
            return [] if found is None else [found]

        if not (found := self._wait(outcomes, seconds)):
            raise waited_too_long("the graph to take a slow event, which is stored", seconds)
        return found[0]

    def give_way(self) -> None:
        """Call it before each turn at the write lock of work that can wait."""
        self._catch_up(_GIVES_WAY_S)

    def _catch_up(self, seconds: float) -> bool:
        newest = backlog.newest_acknowledged(self.database)
        return newest is None or bool(
            self._wait(lambda: backlog.newest_acknowledged(self.database, newest) is None, seconds)
        )

    def _wait(self, look: Callable[[], _Found], seconds: float) -> _Found | None:
        def checked() -> _Found:
            self._check()
            return look()

        self.wake()
        return poll(checked, seconds)

    def _live(self) -> View:
        return View(self.database, read_generations(self.database).answering())


class AwaitingSearch(Guard):
    """For a reader that is no request. A request's `Question` waits by itself."""

    def __init__(self, waits: Backlog, seconds: float) -> None:
        self._waits, self._seconds = waits, seconds

    def await_search(self) -> None:
        self._waits.await_search(self._seconds)


def waited_too_long(wanted: str, seconds: int) -> Unavailable:
    return Unavailable(f"The write has waited {seconds} s for {wanted}; {set_by('wait_seconds')}")
