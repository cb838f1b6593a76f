"""The backlog: events that are stored, and that the graph does not show yet.

The events of one transaction wait in one `Pending` node, so applying them changes no `Event`.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from msgspec import Raw, Struct
from msgspec.structs import replace

from lineage_backend.core.passwords import without_passwords
from lineage_backend.core.times import END_OF_TIME
from lineage_backend.model.sizes import Size
from lineage_backend.openlineage.events import Event
from lineage_backend.openlineage.parse import parse_stored
from ..connection.cypher_files import cypher
from ..connection.database import Bulk, Runner
from ..connection.generations import Generation, View, live_generation
from ..connection.ids import digest
from ..connection.packing import Packing
from . import event_log
from .parsed_events import EventDecoder

_PARSED = Packing(dict[str, Raw])
_FAULT_LENGTH = 1000
FROM_THE_FUTURE = "it is dated too far ahead of the server's clock"
# While a replay holds this lease, no event is applied, so that it can catch up.
HOLDS_BACK_EVENTS = "holding back events"
# A pair whose summary is larger, or a location with more followers, is slow to change.
WIDE_PAIR_BYTES = 30_000
MANY_FOLLOWERS = 100


class NewEvent(NamedTuple):
    """`properties` are those of its own node. A wide event has no parsed form, and no weight."""

    id: str
    properties: dict[str, object]
    parsed: bytes
    weight: int
    run_id: str | None
    size: Size
    # Events of a run that name the same datasets share this, and do not add up.
    likeness: int

    @property
    def is_wide(self) -> bool:
        return not self.parsed


class BacklogCheck(NamedTuple):
    """What the store says of new events. `run_sizes` go by run id, and then by likeness."""

    live: Generation
    pending: int
    run_sizes: dict[str, dict[int | None, Size]]
    wide_pairs: set[str]
    wide_claims: set[tuple[str, str]]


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


class SetAsideEvent(Struct, frozen=True):
    id: str
    reason: str


def look_ahead(
    view: View, run_ids: Iterable[str], pairs: Iterable[str], claims: Iterable[tuple[str, str]]
) -> BacklogCheck:
    """Each claim is a location's id and a table's."""
    runs = {_run_key(each): each for each in run_ids}
    wanted = Bulk(runs=list(runs), statements=list(map(view.ids.run, runs.values())))
    wanted.update(pairs=list(pairs), pair_bytes=WIDE_PAIR_BYTES)
    wanted.update(claims=list(claims), followers=MANY_FOLLOWERS)
    [[*live, pending, waiting, applied, wide_pairs, wide_claims]] = view.run(
        "backlog/look_ahead", wanted=wanted
    )
    sizes: dict[str, dict[int | None, Size]] = defaultdict(dict)
    for key, likeness, *size in chain(*waiting, applied):
        sizes[runs[key]][likeness] = Size(*size)
    return BacklogCheck(
        live_generation(*live), pending, sizes, set(wide_pairs), set(map(tuple, wide_claims))
    )


def append(
    runner: Runner, events: Sequence[NewEvent], most_edges: Mapping[str, int] | None = None
) -> set[str]:
    """Return the ids of those that are awaited.

    `most_edges` names the new ones to await, each with the limit past which it is refused.
    """
    by_id, limits = {each.id: each for each in events}, most_edges or {}
    sizes = {(_run_key(e.run_id), e.likeness, *e.size) for e in events if e.run_id}
    pending = {
        "parsed": _PARSED.pack({e.id: Raw(e.parsed) for e in events if e.parsed}),
        "wide": [each.id for each in by_id.values() if each.is_wide],
        "awaited": list(limits),
        "weight": sum(each.weight for each in events),
        "sizes": list(chain(*sizes)),
    }
    # Transactions that lock ids in one order cannot deadlock.
    nodes = [by_id[each].properties | {"most_edges": limits.get(each)} for each in sorted(by_id)]
    given = Bulk(events=nodes, pending=pending, ids=list(by_id))
    try:
        return set(by_id).intersection(runner.run(cypher("backlog/append"), given=given)[0][0])
    finally:
        given.clear()


def _run_key(run_id: str) -> int:
    return int(digest(run_id.encode())[:15], 16)


def work_for(view: View, holder: str, limit: int, leaving_out: Collection[str]) -> Work:
    asked = Bulk(prefix=view.ids.prefix, limit=limit, held_by=HOLDS_BACK_EVENTS)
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
        left, parsed = set(waiting or ()), _PARSED.unpack(packed) if packed else {}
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


def mark_wide(runner: Runner, event_id: str, **properties: object) -> None:
    runner.run(cypher("backlog/mark_wide"), id=event_id, properties=properties)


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


def longest_wait(runner: Runner) -> float:
    """Return for how many seconds the oldest acknowledged event has waited to be applied."""
    return max(runner.run(cypher("backlog/get_state"))[0][2] or 0, 0) / 1000


def backlog_state(runner: Runner) -> BacklogState:
    [[events, oldest_ms, _, _, aside]] = runner.run(cypher("backlog/get_state"))
    return BacklogState(events, max(oldest_ms or 0, 0) / 1000, aside)


def has_room(runner: Runner, most_events: int, most_weight: int) -> bool:
    [[events, _, _, weight, _]] = runner.run(cypher("backlog/get_state"))
    return bool(events < most_events and weight < most_weight)


def list_set_aside(runner: Runner, limit: int, after: str = "") -> list[SetAsideEvent]:
    rows = runner.run(cypher("backlog/list_set_aside"), after=after, limit=limit)
    return [SetAsideEvent(event_id, without_passwords(fault)) for event_id, fault in rows]


def put_back(runner: Runner, ids: Collection[str]) -> list[str]:
    return [event_id for (event_id,) in runner.run(cypher("backlog/put_back"), ids=list(ids))]
