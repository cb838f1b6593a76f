"""One sync of a source: read it, send what has changed, and record how far that got.

The record is a run of the source's own job, and is sent last. A sync that is cut off is therefore
done again from the same point, and its events then repeat or cover those that got through.
"""

import uuid
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from typing import Any, NamedTuple, Protocol

import msgspec
from msgspec.structs import replace

from lineage_backend.core.errors import LineageError
from lineage_backend.core.times import now
from lineage_backend.openlineage.facets import (
    SYNC_CURSOR,
    SYNC_JOBS,
    SYNC_OBJECTS,
    SYNC_SCOPE,
    SyncScope,
)
from lineage_backend_client import Client
from .snapshots import Changes, Snapshot
from .sql_events import Json, event_text, facet


class NewHistory(NamedTuple):
    """`latest` is the time of its last query, and `cursor` is where the next sync resumes."""

    events: Iterable[str] = ()
    queries: int = 0
    latest: int = 0
    cursor: Any = None


class Source(Protocol):
    @property
    def prefix(self) -> str:
        """What the names of its datasets start with."""

    def read(self, cursor: Any) -> tuple[Snapshot, NewHistory]:
        """The snapshot shows what every query of the history has done."""


class Synced(NamedTuple):
    snapshot: Snapshot
    changes: Changes
    queries: int


class Sync:
    """`send` posts events and raises if any is refused. `say` is told each step."""

    def __init__(
        self,
        client: Client,
        name: str,
        scope: SyncScope,
        send: Callable[[Iterable[str]], None],
        say: Callable[[str], None],
    ) -> None:
        self._client, self._name, self._scope, self._send, self._say = (
            client,
            name,
            scope,
            send,
            say,
        )
        self._run_id = str(uuid.uuid4())

    def run(
        self, opened: Callable[[], AbstractContextManager[Source]], *, forced: bool, dry_run: bool
    ) -> Synced:
        """A first try by hand that fails, as on a mistyped URL, leaves no trace."""
        before = self._client.source_state(self._name, self._scope.namespace)
        try:
            with opened() as source:
                return self._run(source, before.cursor, forced=forced, dry_run=dry_run)
        except LineageError as error:
            is_known = before.last_sync
            if not dry_run and (is_known or self._scope.every_seconds):
                said = facet(message=str(error), programmingLanguage="python")
                self._record(
                    "FAIL", {} if is_known else self._scope_facet(), {"errorMessage": said}
                )
            raise

    def _run(self, source: Source, cursor: Any, *, forced: bool, dry_run: bool) -> Synced:
        self._say("Reading")
        started, (snapshot, history) = now(), source.read(cursor)
        time = max(started, history.latest + 1)
        self._scope = replace(self._scope, prefix=source.prefix)
        asked = self._name, snapshot.namespace, snapshot.dataset_names
        changes = Changes(snapshot, self._client.source_state(*asked), forced=forced)
        if changes.deletes_much and not (forced or dry_run):
            raise LineageError(
                f"{len(changes.gone):,} things have gone, such as {changes.gone[0].name}, and "
                f"{len(snapshot.items):,} are left. Nothing was sent. If that is right, "
                f"use --force."
            )
        if dry_run:
            return Synced(snapshot, changes, history.queries)
        saved: Json = {}
        self._say("Sending")
        if changes:
            self._record("START", self._scope_facet())
        if history.queries:
            self._send(history.events)
            saved[SYNC_CURSOR.name] = facet(saved=history.cursor)
            # The history may have brought tables that have since been dropped.
            changes = Changes(snapshot, self._client.source_state(*asked), forced=forced)
        if changes:
            self._send(changes.events(time))
            saved[SYNC_OBJECTS.name] = facet(saved=changes.known_after())
        unread = [
            f"could not read its {e.part}: {e.reason}" for e in snapshot.gaps if e.hides_readers
        ]
        self._scope = replace(self._scope, unread=tuple(unread))
        self._record("COMPLETE", saved | self._scope_facet())
        return Synced(snapshot, changes, history.queries)

    def _scope_facet(self) -> Json:
        return {SYNC_SCOPE.name: facet(**msgspec.to_builtins(self._scope))}

    def _record(self, kind: str, facets: Json, of_run: Json | None = None) -> None:
        job = {"namespace": SYNC_JOBS, "name": self._name, "facets": facets}
        run = {"runId": self._run_id, "facets": of_run or {}}
        self._send([event_text("RunEvent", now(), eventType=kind, run=run, job=job)])
