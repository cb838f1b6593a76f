"""Child processes that end with their parent, and are started again when they die."""

import ctypes
import logging
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NoReturn, Self

from lineage_backend.core.errors import LineageError

_log = logging.getLogger(__name__)

STOP_TIMEOUT_S = 60
_PR_SET_PDEATHSIG = 1
_SETTLED_AFTER_S = 60
_FAILED_STARTS_ALLOWED = 3
_KILLED = (128 + signal.SIGTERM, 128 + signal.SIGINT)

Process = subprocess.Popen[bytes]

_stop_requested = threading.Event()


class _Stopped(BaseException):
    """Unwinds the main thread, so that each `with` stops what it started."""


class Child:
    def __init__(self, name: str, start: Callable[[], Process], explain: Callable[[], str]) -> None:
        self._name, self._start, self._explain = name, start, explain
        self._failed_starts = 0

    def __enter__(self) -> Self:
        self._launch()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()

    def restart(self) -> None:
        self._stop()
        self._launch()

    def _stop(self) -> None:
        self._process.terminate()
        try:
            self._process.wait(STOP_TIMEOUT_S)
        except subprocess.TimeoutExpired:
            _log.warning("%s did not stop in %d s and is killed", self._name, STOP_TIMEOUT_S)
            self._process.kill()
            self._process.wait()

    def require_running(self) -> None:
        if (status := self._process.poll()) is not None:
            raise LineageError(f"{self._name} stopped with status {status}. {self._explain()}")

    def revive(self) -> None:
        """Start it again if it has died, unless it keeps failing by itself."""
        if (status := self._process.poll()) is None:
            return
        if time.monotonic() - self._started_at > _SETTLED_AFTER_S:
            self._failed_starts = 0
        elif status > 0 and status not in _KILLED:
            self._failed_starts += 1
        if self._failed_starts >= _FAILED_STARTS_ALLOWED:
            self.require_running()
        _log.warning("%s stopped with status %d; starting it again", self._name, status)
        self._launch()

    def _launch(self) -> None:
        self._process, self._started_at = self._start(), time.monotonic()


def keep_running(chores: Sequence[Callable[[], None]]) -> NoReturn:
    while True:
        time.sleep(0.2)
        stop_if_requested()
        for chore in chores:
            chore()


def end_with_parent() -> None:
    """As `preexec_fn`: have Linux send this process SIGTERM when its parent dies."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)


def stop_if_requested() -> None:
    """For each long loop: what a signal raises can be lost in a `__del__`, or in a clean-up."""
    if _stop_requested.is_set():
        raise _Stopped


@contextmanager
def until_stopped() -> Iterator[None]:
    """Leave the block at the first SIGTERM, SIGINT or SIGHUP; later ones do not cut that short."""
    signals = [signal.SIGTERM, signal.SIGINT]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signals.append(signal.SIGHUP)

    def stop(*_: object) -> NoReturn:
        for number in signals:
            signal.signal(number, signal.SIG_IGN)
        _stop_requested.set()
        raise _Stopped

    def report_others(unraisable: "sys.UnraisableHookArgs") -> None:
        if unraisable.exc_type is not _Stopped:
            sys.__unraisablehook__(unraisable)

    sys.unraisablehook = report_others
    for number in signals:
        signal.signal(number, stop)
    try:
        yield
    except (_Stopped, Exception):
        # Cut off in mid-read, the Neo4j driver raises an error of its own instead.
        if not _stop_requested.is_set():
            raise
    finally:
        _stop_requested.clear()
