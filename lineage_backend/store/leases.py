"""Leases give one server a duty for a few seconds at a time, so another can take over from it."""

import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from lineage_backend.core.errors import Unavailable
from .cypher_files import cypher
from .database import Database, Runner

_LASTS_MS = 6000
_RENEWED_EVERY_S = 1


class LeaseLost(Unavailable):
    """The holder was silent for too long, and its duty has passed to another."""


class Lease:
    def __init__(self, database: Database, name: str) -> None:
        self._database, self._name, self.holder = database, name, uuid.uuid4().hex

    @contextmanager
    def held(self) -> Iterator[bool]:
        """Say whether it was free, and if so keep it until the block ends."""
        if not self._run("take"):
            yield False
            return
        ended = threading.Event()
        threading.Thread(target=self._renew, args=(ended,), name="lease", daemon=True).start()
        try:
            yield True
        finally:
            ended.set()
            with suppress(Unavailable):
                self._run("release")

    def check(self, runner: Runner) -> None:
        """Called under the write lock, this keeps a former holder from writing."""
        if runner.run(cypher("leases/get_holder"), name=self._name) != [[self.holder]]:
            raise LeaseLost(f"The work was interrupted: its lease {self._name!r} ran out.")

    def _renew(self, ended: threading.Event) -> None:
        while not ended.wait(_RENEWED_EVERY_S):
            with suppress(Unavailable):
                self._run("renew")

    def _run(self, action: str) -> bool:
        given = {"name": self._name, "holder": self.holder, "millis": _LASTS_MS}
        return bool(self._database.run(cypher(f"leases/{action}"), **given))


def count_held(runner: Runner, prefix: str) -> int:
    """Count the leases whose names start so. The expired ones end here, and cannot be renewed."""
    return int(runner.run(cypher("leases/end_expired"), prefix=prefix)[0][0])
