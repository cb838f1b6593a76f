"""Runs `sync` for the `[[sources]]`, in a process of its own and on one server at a time."""

import logging
import os
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from typing import Annotated

from msgspec import Meta, Struct

from lineage_backend.core.errors import Unavailable
from lineage_backend.core.threads import in_background
from lineage_backend.store.connection.database import Database
from lineage_backend.store.connection.leases import Lease

_log = logging.getLogger(__name__)
_LOOKS_EVERY_S = 1


class ScheduledSource(Struct, frozen=True, forbid_unknown_fields=True):
    """The URL may hold a password, so it is never shown. `password_variable` names a variable."""

    url: str
    every_minutes: Annotated[float, Meta(gt=0, le=525_600)] = 60
    namespace: str = ""
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    password_variable: str = ""

    def __repr__(self) -> str:
        return "ScheduledSource()"

    @property
    def seconds(self) -> int:
        return max(1, round(self.every_minutes * 60))


class ScheduledSyncs:
    """`settings` are the variables that lead a command to this server."""

    def __init__(
        self, database: Database, sources: Sequence[ScheduledSource], settings: Mapping[str, str]
    ) -> None:
        self._lease, self._sources, self._settings = Lease(database, "sources"), sources, settings

    def running(self) -> AbstractContextManager[None]:
        return in_background("sources", self._run)

    def _run(self, stopped: threading.Event) -> None:
        due = dict.fromkeys(self._sources, time.monotonic())
        while not stopped.wait(_LOOKS_EVERY_S):
            source = min(due, key=due.__getitem__)
            if due[source] <= time.monotonic():
                with suppress(Unavailable), self._lease.held() as is_mine:
                    if is_mine:
                        due[source] = time.monotonic() + source.seconds
                        self._sync(source, stopped)

    def _sync(self, source: ScheduledSource, stopped: threading.Event) -> None:
        """One that hangs is ended after a day, and has by then shown as overdue."""
        options = [
            f"--every-seconds={source.seconds}",
            "--if-due",
            f"--namespace={source.namespace}",
        ]
        options += [f"--include={each}" for each in source.include]
        options += [f"--exclude={each}" for each in source.exclude]
        password = os.environ.get(source.password_variable or "LINEAGE_SOURCE_PASSWORD", "")
        own = {"LINEAGE_SOURCE_URL": source.url, "LINEAGE_SOURCE_PASSWORD": password}
        with subprocess.Popen(
            [sys.executable, "-P", "-m", "lineage_backend", "sync", *options],
            env=os.environ | dict(self._settings) | own,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ) as child:
            deadline, said = time.monotonic() + 86_400, None
            while said is None:
                if stopped.is_set() or time.monotonic() > deadline:
                    child.kill()
                with suppress(subprocess.TimeoutExpired):
                    said, _ = child.communicate(timeout=_LOOKS_EVERY_S)
        if said:
            _log.log(
                logging.WARNING if child.returncode else logging.INFO, "%s", " ".join(said.split())
            )
