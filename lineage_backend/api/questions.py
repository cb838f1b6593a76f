"""Runs a worker's questions a few at a time, and stops those that nobody waits for any more.

A question that runs gets a turn, which ends after a moment. It then needs a new turn before its
next Cypher statement, and new questions go first. So a crowd of slow readers leaves room for
events, probes and quick readers.
"""

import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from lineage_backend.core.errors import TooLarge, Unavailable
from lineage_backend.core.limits import set_by
from lineage_backend.store.connection.database import Database, Rows
from lineage_backend.store.connection.guards import Guard

_TURNS = 4
_TURN_S = 0.25
_WATCHED_EVERY_S = 0.1
# A client may close its sending side and still wait for the reply, so a quick question is spared.
_HANG_UP_COUNTS_AFTER_S = 1


class Question(Guard):
    """Runs one request's Cypher, and as its view's guard ends its work in Python too."""

    def __init__(self, questions: "Questions", connection: socket.socket | None) -> None:
        self._questions, self._connection, self._began = questions, connection, time.monotonic()
        self._deadline: float | None = None
        self._fault: TooLarge | Unavailable | None = None
        self._await_search: Callable[[], None] | None = None
        self.turn_ends: float | None = None
        self.given_a_turn = threading.Event()

    def check(self) -> None:
        if self._fault:
            raise self._fault

    def spend(self, rows: int) -> None:
        self.check()

    def run(self, statement: str, /, **parameters: object) -> Rows:
        self._questions.await_turn(self)
        if self._deadline and (left := self._deadline - time.monotonic()) > 0:
            with suppress(TimeoutError):
                rows = self._questions.database.run_within(left, statement, parameters)
                self.check()
                return rows
        raise self._out_of_time()

    def await_search(self) -> None:
        if self._await_search and self._deadline:
            wait, left = self._await_search, self._deadline - time.monotonic()
            self._await_search = self._deadline = None
            self._questions.end_turn(self)
            wait()
            self._deadline = time.monotonic() + left

    @contextmanager
    def answering(self, await_search: Callable[[], None] | None = None) -> Iterator[None]:
        """The time limit counts from here. A wait for the backlog or for search has its own."""
        self._deadline = time.monotonic() + self._questions.seconds
        self._await_search = await_search
        try:
            yield
        finally:
            self._questions.end_turn(self)

    def watch(self, now: float) -> None:
        """Called by another thread."""
        if self._deadline and now > self._deadline:
            self._fault = self._out_of_time()
        elif now > self._began + _HANG_UP_COUNTS_AFTER_S and self._has_hung_up():
            self._fault = Unavailable("The client has hung up, so its question was dropped.")
        if self._fault:
            self.given_a_turn.set()

    def _has_hung_up(self) -> bool:
        if self._connection is None:
            return False
        try:
            return not self._connection.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT)
        except BlockingIOError:
            return False
        except OSError:
            return True

    def _out_of_time(self) -> TooLarge:
        return TooLarge(
            f"The question took more than {self._questions.seconds} s; ask with a smaller `depth` "
            f"or `limit`. Otherwise {set_by('query_seconds')}."
        )


class Questions:
    def __init__(self, database: Database, seconds: int) -> None:
        self.database, self.seconds = database, seconds
        self._lock = threading.Lock()
        # In the order of their arrival.
        self._open: dict[Question, None] = {}
        self._waiting: set[Question] = set()
        self._running: set[Question] = set()
        threading.Thread(target=self._watch_forever, name="questions", daemon=True).start()

    @contextmanager
    def opened(self, connection: socket.socket | None = None) -> Iterator[Question]:
        question = Question(self, connection)
        with self._lock:
            self._open[question] = None
        try:
            yield question
        finally:
            with self._lock:
                del self._open[question]

    def await_turn(self, question: Question) -> None:
        with self._lock:
            if question in self._running:
                return
            question.given_a_turn.clear()
            self._waiting.add(question)
            self._hand_out()
        question.check()
        question.given_a_turn.wait()
        question.check()

    def end_turn(self, question: Question) -> None:
        with self._lock:
            self._waiting.discard(question)
            self._running.discard(question)
            self._hand_out()

    def _hand_out(self) -> None:
        while self._waiting and len(self._running) < _TURNS:
            waiting = (each for each in self._open if each in self._waiting)
            chosen = min(waiting, key=lambda each: each.turn_ends is not None)
            self._waiting.remove(chosen)
            self._running.add(chosen)
            chosen.turn_ends = time.monotonic() + _TURN_S
            chosen.given_a_turn.set()

    def _watch_forever(self) -> None:
        while True:
            time.sleep(_WATCHED_EVERY_S)
            now = time.monotonic()
            with self._lock:
                self._running = {each for each in self._running if (each.turn_ends or 0) > now}
                self._hand_out()
                for question in self._open:
                    question.watch(now)
