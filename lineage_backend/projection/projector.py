"""The projector brings the graph up to date with the backlog.

Every server runs one, and the one that holds the lease works. It applies small events in batches.
Beside that, one thread takes the wide events, one keeps search up to date, and one rebuilds a graph
that failed work has damaged.
"""

import logging
import threading
import time
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cache, partial

from lineage_backend.core.errors import Unavailable
from lineage_backend.core.threads import in_background
from lineage_backend.intake.waiting import Backlog
from lineage_backend.intake.wakeup import Wakeup
from lineage_backend.store.connection.database import Database
from lineage_backend.store.connection.generations import Generation, View
from lineage_backend.store.connection.leases import Lease
from lineage_backend.store.events import backlog
from lineage_backend.store.events.backlog import Work
from . import replay
from .replay import Indexer
from .small_events import EVENTS_IN_A_BATCH, ReadBatch, SmallEvents, next_batch
from .wide_events import WideEvents

_log = logging.getLogger(__name__)

# Events gather for this long between two batches, unless someone is waiting for them.
_GATHERING_S = 0.2
_KEEPS_THE_LEASE_S = 1
_AFTER_A_FAULT_S = 1


class Projector:
    """One that `polls` finds work by itself. Otherwise it sleeps until its `wakeup` rings."""

    def __init__(self, database: Database, index_some: Indexer, *, polls: bool = True) -> None:
        self._database, self._polls = database, polls
        self.wakeup, self._stopped = Wakeup(), threading.Event()
        self._lease, self._live = Lease(database, "projector"), Generation(0, None)
        self._small = SmallEvents(database)
        # Wide work does not wait for the backlog, since part of that may be waiting for it.
        wide = WideEvents(database, self._lease, self._check_running)
        self._wide = _Chore("Applying a wide event", wide.apply_next, self._stopped)
        self._search = _Chore("Indexing", lambda: index_some(database, self._live), self._stopped)
        self._repair = _Chore("Repairing", lambda: self._repair_some(index_some), self._stopped)

    def running(self) -> AbstractContextManager[None]:
        def stop() -> None:
            self._stopped.set()
            self.wakeup.ring()

        return in_background("projector", lambda _: self._run(), wake=stop)

    def _run(self) -> None:
        while not self._stopped.is_set():
            is_idle = False
            with _surviving("Looking for events", self._stopped):
                work = self._look()
                is_idle = not _has_any(work)
                if not is_idle and (work.is_ours or not work.is_leased):
                    with self._lease.held() as is_ours:
                        if is_ours:
                            self._lead()
                            continue
            self.wakeup.wait(None if is_idle and not self._polls else _GATHERING_S)

    def _lead(self) -> None:
        busy_at = time.monotonic()
        while not self._stopped.is_set():
            with _surviving("Applying events", self._stopped):
                if not (work := self._look()).is_ours:
                    return
                if _has_any(work):
                    busy_at = time.monotonic()
                self._apply(work)
            if any(chore.is_running for chore in (self._wide, self._search, self._repair)):
                busy_at = time.monotonic()
            if time.monotonic() > busy_at + _KEEPS_THE_LEASE_S:
                return
            self.wakeup.wait(_GATHERING_S)

    def _apply(self, work: Work) -> None:
        """While the backlog is long, the next batch is read as Neo4j writes this one.

        Any sooner, it would share Python's lock with this one's rules, and might not have come yet.
        """
        ids, read = next_batch(work), None
        self._start_chores(work)
        with ThreadPoolExecutor(1) as reader:
            while len(ids) > EVENTS_IN_A_BATCH // 4 and not self._stopped.is_set():
                read_ahead = cache(partial(reader.submit, self._read_after, ids))
                self._small.apply(ids, self._live, read, before_writing=read_ahead)
                ids, read = read_ahead().result()
        if ids and not self._stopped.is_set():
            self._small.apply(ids, self._live, read)

    def _read_after(self, under_way: list[str]) -> tuple[list[str], ReadBatch | None]:
        if not (work := self._look(under_way)).is_ours:
            return [], None
        self._start_chores(work)
        ids = next_batch(work)
        # Whatever is wrong with these events, `apply` meets it again and deals with it.
        with suppress(Exception):
            return ids, self._small.read(ids, self._live) if ids else None
        return ids, None

    def _start_chores(self, work: Work) -> None:
        if work.has_wide:
            self._wide.start()
        if work.has_documents:
            self._search.start()
        if work.needs_repair:
            self._repair.start()

    def _repair_some(self, index_some: Indexer) -> bool:
        waits = Backlog(self._database, self.wakeup.ring)
        return replay.step(self._database, index_some, waits).phase != "done"

    def _look(self, under_way: Collection[str] = ()) -> Work:
        view, left_out = View(self._database, self._live), [*under_way, *self._small.waiting]
        work = backlog.work_for(view, self._lease.holder, EVENTS_IN_A_BATCH, left_out)
        if work.live != self._live:
            self._live = work.live
            return self._look(under_way)
        self._small.note(work.reservation)
        return work

    def _check_running(self) -> None:
        if self._stopped.is_set():
            raise Unavailable("The server is stopping.")


class _Chore:
    """Repeats a step in a thread of its own, for as long as it says that there is more to do."""

    def __init__(self, name: str, step: Callable[[], bool], stopped: threading.Event) -> None:
        self._name, self._step, self._stopped = name, step, stopped
        self._thread: threading.Thread | None = None

    @property
    def is_running(self) -> bool:
        return self._thread is not None and self._thread.is_alive()

    def start(self) -> None:
        if not self.is_running:
            self._thread = threading.Thread(target=self._run, name=self._name, daemon=True)
            self._thread.start()

    def _run(self) -> None:
        with _surviving(self._name, self._stopped):
            while self._step() and not self._stopped.is_set():
                pass


@contextmanager
def _surviving(work: str, stopped: threading.Event) -> Iterator[None]:
    """An outage needs no line here: the requests that meet it report it."""
    try:
        yield
    except Exception as error:
        if not (isinstance(error, Unavailable) or stopped.is_set()):
            _log.exception("%s failed, and will be tried again", work)
        stopped.wait(_AFTER_A_FAULT_S)


def _has_any(work: Work) -> bool:
    return bool(work.small) or work.has_wide or work.has_documents or work.needs_repair
