"""What people have said of a root cause: that they know of it, or that it is muted."""

import msgspec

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
        self._made = {each.edit.name: each for each in edits.made(runner, [_NOTES])}

    def on(self, cause: str, began: int, now: int) -> CauseNote | None:
        """A note is of the outage that there was. A mute also covers those that follow."""
        if not (made := self._made.get(cause)):
            return None
        text, until = msgspec.json.decode(made.edit.value or "")
        is_muted = until and now < parse_time(until)
        note = CauseNote(text, until if is_muted else None, format_time(made.time), made.by)
        return note if is_muted or (text and began <= made.time <= now) else None

    def muted_until(self, cause: str) -> int | None:
        made = self._made.get(cause)
        until = msgspec.json.decode(made.edit.value or "")[1] if made else None
        return parse_time(until) if until else None
