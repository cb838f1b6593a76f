"""The backlog: events that are stored, and that the graph does not show yet.

The events of one transaction wait in one `Pending` node, so applying them changes no `Event`.
"""

from collections.abc import Collection
from typing import NamedTuple

from msgspec import Raw, Struct
from msgspec.structs import replace

from lineage_backend.core.passwords import without_passwords
from lineage_backend.core.times import END_OF_TIME
from lineage_backend.openlineage.events import Event
from lineage_backend.openlineage.parse import parse_stored
from ..connection.cypher_files import cypher
from ..connection.database import Runner
from ..connection.generations import Generation, View, live_generation
from . import event_log
from .parsed_events import TOGETHER, EventDecoder

_FAULT_LENGTH = 1000
FROM_THE_FUTURE = "it is dated too far ahead of the server's clock"
# While a replay holds this lease, no event is applied, so that it can catch up.
HOLDS_BACK_EVENTS = "holding back events"


class Work(NamedTuple):
    """What there is for a projector. `small` has ids that came together, with their weight."""

    live: Generation
    reservation: str | None
    is_leased: bool
    is_ours: bool
    small: list[tuple[list[str], int]]
    has_wide: bool
    has_documents: bool
    needs_repair: bool


class PendingEvent(NamedTuple):
    """`most_edges` is set if the sender still waits to hear whether the run is past that limit."""

    event: Event
    most_edges: int | None


class BacklogState(Struct, frozen=True):
    events: int
    oldest_seconds: float
    set_aside: int


class BacklogLoad(NamedTuple):
    """`longest_wait` is in seconds, of the acknowledged events. Wide ones have no `weight`."""

    state: BacklogState
    longest_wait: float
    weight: int


class SetAsideEvent(Struct, frozen=True):
    id: str
    reason: str


def work_for(view: View, holder: str, limit: int, leaving_out: Collection[str]) -> Work:
    asked = {"prefix": view.ids.prefix, "limit": limit, "held_by": HOLDS_BACK_EVENTS}
    asked["except"] = dict.fromkeys(leaving_out, True)
    [[*live, reservation, leases, small, wide, documents, repair]] = view.run(
        "backlog/get_work", asked=asked
    )
    is_leased = any(not has_expired for _, has_expired in leases)
    is_ours = any(name == holder for name, _ in leases)
    chores = wide, documents, repair
    return Work(live_generation(*live), reservation, is_leased, is_ours, small, *chores)


def read_pending(runner: Runner, ids: Collection[str]) -> list[PendingEvent]:
    def decoded(event_id: str, parsed: Raw | None) -> Event:
        if parsed is not None:
            return decoder.decode(parsed)
        return replace(parse_stored(event_log.text_of(runner, event_id)), text="")

    found, decoder = dict[str, PendingEvent](), EventDecoder()
    for waiting, packed, limits in runner.run(cypher("backlog/get_parsed"), ids=list(ids)):
        left, parsed = set(waiting or ()), TOGETHER.unpack(packed) if packed else {}
        found |= {
            each: PendingEvent(decoded(each, parsed.get(each)), most_edges)
            for each, most_edges in limits
            if each in left
        }
    return [found[each] for each in ids if each in found]


def next_wide(runner: Runner) -> tuple[str, int] | None:
    """Return an event's id, and how often it has been tried."""
    rows = runner.run(cypher("backlog/next_wide"), held_by=HOLDS_BACK_EVENTS)
    return (rows[0][0], rows[0][1]) if rows else None


def mark_wide(runner: Runner, event_id: str) -> None:
    runner.run(cypher("backlog/mark_wide"), id=event_id)


def count_try(runner: Runner, event_id: str, tries: int) -> None:
    runner.run(cypher("backlog/set_on_event"), id=event_id, properties={"tries": tries})


def lift_limit(runner: Runner, event_id: str) -> None:
    """A wide event is measured once. Its own steps must not count against it after a crash."""
    runner.run(cypher("backlog/set_on_event"), id=event_id, properties={"most_edges": None})


def mark_applied(runner: Runner, ids: Collection[str]) -> None:
    """In a transaction after the one that applied them: Neo4j shows a commit bit by bit."""
    runner.run(cypher("backlog/remove"), ids=list(ids), fault=None, is_refused=False)


def set_aside(runner: Runner, event_id: str, reason: str) -> None:
    fault = without_passwords(reason)[:_FAULT_LENGTH].encode(errors="replace").decode()
    runner.run(cypher("backlog/remove"), ids=[event_id], fault=fault, is_refused=False)


def refuse(runner: Runner, event_id: str) -> None:
    runner.run(cypher("backlog/remove"), ids=[event_id], fault=None, is_refused=True)


def outcomes(runner: Runner, ids: Collection[str]) -> dict[str, str | None] | None:
    """Return each event's fault, or None while any is pending. A refused one is absent."""
    rows = runner.run(cypher("backlog/get_outcomes"), ids=list(ids))
    return None if any(is_pending for _, is_pending, _ in rows) else {r[0]: r[2] for r in rows}


def newest_acknowledged(runner: Runner, until: int = END_OF_TIME) -> int | None:
    """Return the place in the backlog of the last acknowledged event up to that place."""
    [[place]] = runner.run(cypher("backlog/get_newest"), until=until)
    return None if place is None else int(place)


def backlog_load(runner: Runner) -> BacklogLoad:
    [[events, *ages, weight, aside]] = runner.run(cypher("backlog/get_state"))
    oldest, acknowledged = (max(ms or 0, 0) / 1000 for ms in ages)
    return BacklogLoad(BacklogState(events, oldest, aside), acknowledged, weight)


def backlog_state(runner: Runner) -> BacklogState:
    return backlog_load(runner).state


def list_set_aside(runner: Runner, limit: int, after: str = "") -> list[SetAsideEvent]:
    rows = runner.run(cypher("backlog/list_set_aside"), after=after, limit=limit)
    return [SetAsideEvent(event_id, without_passwords(fault)) for event_id, fault in rows]


def put_back(runner: Runner, ids: Collection[str]) -> list[str]:
    return [event_id for (event_id,) in runner.run(cypher("backlog/put_back"), ids=list(ids))]
