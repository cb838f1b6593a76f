"""Removes chosen events, so that the graph is as if they had never come.

They are marked first, then a replay builds a graph without them, and its last steps delete them.
"""

import json
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from more_itertools import chunked
from msgspec import Struct
from msgspec.structs import replace

from lineage_backend.core.errors import BadInput
from lineage_backend.core.times import format_time
from lineage_backend.intake.background import removing_turn
from lineage_backend.intake.waiting import Backlog
from lineage_backend.naming.names import dataset_name
from lineage_backend.openlineage.events import Event, first_id_at
from lineage_backend.openlineage.facets import USES, Use
from lineage_backend.openlineage.parse import parse_stored, stored_value
from lineage_backend.openlineage.trino import QUERY_CONTEXT
from lineage_backend.projection import replay
from lineage_backend.projection.replay import Indexer
from lineage_backend.store.connection.database import Runner
from lineage_backend.store.connection.generations import Generations
from lineage_backend.store.events import event_log, replaying
from lineage_backend.store.events.event_log import END, Span
from lineage_backend_client.replies.common import IsoTime

_EVENTS_AT_ONCE = 500
_EXAMPLES = 10


class Selection(NamedTuple):
    """An event is chosen if it meets every condition. Times are from `after` on, until `before`."""

    run_id: str | None = None
    job: str | None = None
    namespace: str | None = None
    after: int | None = None
    before: int | None = None
    user: str | None = None

    @property
    def span(self) -> Span:
        after = "" if self.after is None else first_id_at(self.after)
        return Span(after, END if self.before is None else first_id_at(self.before))

    def chooses(self, event: Event) -> bool:
        job = event.job.name if event.job else None
        return (
            (self.run_id is None or self.run_id.strip().lower() == event.run_id)
            and (self.job is None or (job is not None and self.job.strip() == job.name))
            and (self.namespace is None or _is_in(event, self.namespace))
            and (self.user is None or any(self.is_own(each.user) for each in _uses_in(event)))
        )

    def is_own(self, user: str) -> bool:
        return user.casefold() == (self.user or "").strip().casefold()


class PurgedEvent(Struct, frozen=True):
    time: IsoTime
    namespace: str | None
    job: str | None
    run_id: str | None


class Purged(Struct, frozen=True):
    """So far. `phase` is `searching`, then that of the replay; `examples` are the first found."""

    phase: str = "searching"
    read: int = 0
    events: int = 0
    replayed: int = 0
    examples: tuple[PurgedEvent, ...] = ()
    message: str | None = None


def purge(
    waits: Backlog,
    selection: Selection,
    index_some: Indexer,
    store: Callable[..., object],
    *,
    dry_run: bool,
) -> Iterator[Purged]:
    """Yield after each step. If it is left early, the next purge or replay finishes the work.

    `store` is given the events that take the place of a user's.
    """
    if selection == Selection():
        raise BadInput("Name the events to purge: by `run_id`, `job`, `namespace`, `user` or time.")
    if selection.job is not None and selection.namespace is None:
        raise BadInput("namespace: missing; a `job` is named together with its namespace.")
    database, done = waits.database, Purged()
    texts = event_log.acknowledged_texts(database, selection.span)
    for part in chunked((parse_stored(text) for _, text in texts), _EVENTS_AT_ONCE):
        events = list(filter(selection.chooses, part))
        chosen = dict(map(_described, events))
        if chosen and not dry_run:
            if selection.user is not None:
                store(*(_without_the_user(event, selection) for event in events))
            yield from removing_turn(waits, partial(_mark, list(chosen)), done)
        examples = (*done.examples, *chosen.values())[:_EXAMPLES]
        done = Purged("searching", done.read + len(part), done.events + len(chosen), 0, examples)
        yield done
    if not dry_run and replaying.purged_events(database, 1):
        progress = replay.start(database)
        while progress.phase != "done":
            yield (done := replace(done, phase=progress.phase, replayed=progress.replayed))
            progress = replay.step(database, index_some, waits)
    yield replace(done, phase="done")


def _uses_in(event: Event) -> tuple[Use, ...]:
    return event.job.uses.uses if event.job and event.job.uses else ()


def _without_the_user(event: Event, selection: Selection) -> Event:
    """The query stays, and its runs are then of no name: what it reads is still in use."""
    value = stored_value(event.text)
    if facet := value["job"]["facets"].get(USES.name):
        uses = _uses_in(event)
        facet["uses"] = [u._replace(user="") if selection.is_own(u.user) else u for u in uses]
    elif event.run:
        del value["run"]["facets"][QUERY_CONTEXT]
    return parse_stored(json.dumps(value))


def _described(event: Event) -> tuple[str, PurgedEvent]:
    namespace, job = event.job.name if event.job else (None, None)
    return event.id, PurgedEvent(format_time(event.time), namespace, job, event.run_id)


def _is_in(event: Event, namespace: str) -> bool:
    """A dataset event has no job, and goes by its dataset's namespace."""
    if event.job:
        return event.job.name.namespace == namespace.strip()
    names = (output.dataset for output in event.outputs)
    return any(dataset_name(namespace, each.name).namespace == each.namespace for each in names)


def _mark(ids: list[str], transaction: Runner, state: Generations) -> None:
    replaying.mark_purged(transaction, ids, (state.building or state.live or 0) + 1)
