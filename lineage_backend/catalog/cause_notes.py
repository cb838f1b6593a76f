"""What people have said of a root cause: that they know of it, or that it is muted."""

import msgspec
from msgspec.structs import replace

from lineage_backend.amundsen.resources import Edit, Resource
from lineage_backend.core.errors import BadInput
from lineage_backend.core.times import format_time, parse_time
from lineage_backend.store.catalog import edits
from lineage_backend.store.connection.database import Runner
from lineage_backend.store.connection.generations import lock_store
from lineage_backend_client.replies.health import CauseNote, NewNote

_NOTES = Resource("Causes", "notes")


def write(given: NewNote, transaction: Runner) -> None:
    try:
        until = given.muted_until and format_time(parse_time(given.muted_until))
    except ValueError:
        raise BadInput("muted_until: not an ISO 8601 time such as 2026-03-09") from None
    lock_store(transaction)
    if given.note.strip() or until:
        value = msgspec.json.encode([given.note.strip(), until or None]).decode()
        edits.write(transaction, [_NOTES], Edit("note", given.cause, value))
    else:
        edits.forget(transaction, [_NOTES], "note", names=[given.cause])


class Notes:
    def __init__(self, runner: Runner) -> None:
        self._notes = {
            made.edit.name: CauseNote(text, until, format_time(made.time), made.by)
            for made in edits.made(runner, [_NOTES])
            for text, until in [msgspec.json.decode(made.edit.value or "")]
        }

    def on(self, cause: str, began: int, now: int) -> CauseNote | None:
        """A note is of the outage that there was. A mute also covers those that follow."""
        note, until = self._notes.get(cause), self.muted_until(cause)
        if until and now < until:
            return note
        is_of_this_outage = note and note.note and began <= parse_time(note.time) <= now
        return replace(note, muted_until=None) if note and is_of_this_outage else None

    def muted_until(self, cause: str) -> int | None:
        note = self._notes.get(cause)
        return parse_time(note.muted_until) if note and note.muted_until else None
