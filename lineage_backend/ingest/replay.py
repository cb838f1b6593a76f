"""Rebuilds all that is derived from the stored events, as a new generation beside the live one.

The store knows where the work stands, so any server may take the next step, and a replay that is
interrupted has spoiled nothing. The rules run off the write lock.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Literal

from msgspec import Struct

from lineage_backend.naming.rules import DEFAULT_RULES, Rules
from lineage_backend.openlineage.parse import parse_stored
from lineage_backend.store import earlier_keys, edits, event_log, replaying, search_index
from lineage_backend.store.database import Database, Runner
from lineage_backend.store.event_log import Span, event_order
from lineage_backend.store.generations import (
    Generations,
    View,
    delete_some,
    lock_store,
    read_generations,
    set_generations,
)
from lineage_backend.store.guards import ShortTurn, TooWide
from lineage_backend.store.ids import Ids
from lineage_backend.store.leases import Lease
from . import loaded_lineage
from .apply import changes_for
from .batch import Batch
from .follow_ups import follow_up
from .projector import Indexer
from .short_turn import apply_at_once
from .sql_parser import MOST_SECONDS
from .steps import ROWS_IN_A_TURN, Steps, Superseded
from .waiting import Backlog

_EVENTS_AT_ONCE = 200
_CHARACTERS_A_ROW = 200
_DELETED_AT_ONCE = 1000
_PAST_LOADS = event_log.END * 2
_OTHERS_TURN_S = 0.2


class Progress(Struct, frozen=True):
    """`clearing` is the removal of the graph that a replay has replaced."""

    phase: Literal["building", "clearing", "done"]
    replayed: int
    events: int


def start(database: Database, rules: Rules | None = None) -> Progress:
    """Begin a replay, unless one is under way with these rules. By default they stay.

    One that has taken events which were purged since begins again.
    """

    def begin(transaction: Runner) -> Generations:
        state = lock_store(transaction)
        wanted = rules.text if rules else _rules_ahead(state)
        if (
            state.building is None
            or state.building_rules != wanted
            or replaying.purged_events(transaction, 1, after=state.building)
        ):
            if given_up := state.coming():
                state = state._replace(obsolete=Ids(given_up.number).prefix)
            number = (state.building or state.live or 0) + 1
            state = state._replace(building=number, building_rules=wanted, cursor="", replayed=0)
            set_generations(transaction, state)
        return state

    return _progress(database, database.transact(begin))


def step(database: Database, index_some: Indexer, waits: Backlog | None = None) -> Progress:
    """`index_some` writes search documents, so that the first search need not wait for them."""
    lease, give_way = Lease(database, "replay"), (waits or Backlog(database)).give_way
    with lease.held() as is_ours, suppress(Superseded):
        state = read_generations(database)
        if not is_ours:
            time.sleep(_OTHERS_TURN_S)
        elif state.obsolete is not None:
            _clear_some(database, state, state.obsolete)
        elif coming := state.coming():
            steps = Steps(database, coming, lease, give_way, is_live=False)
            _build_some(steps, state, partial(index_some, database, coming))
    return _progress(database, read_generations(database))


def is_needed(database: Database, rules: Rules = DEFAULT_RULES) -> bool:
    """An upgrade can leave a store with its events alone, and new rules change its names."""
    state = read_generations(database)
    return state.live is None or not state.live_rules == _rules_ahead(state) == rules.text


def _rules_ahead(state: Generations) -> str | None:
    return state.building_rules if state.building else state.live_rules


def _clear_some(database: Database, state: Generations, prefix: str) -> None:
    """Nothing else writes to an obsolete generation, so this needs no write lock."""

    def finish(transaction: Runner) -> None:
        if (latest := lock_store(transaction)).obsolete == prefix:
            set_generations(transaction, latest._replace(obsolete=None))

    if delete_some(database, prefix, _DELETED_AT_ONCE):
        return
    if purged := replaying.purged_events(database, _EVENTS_AT_ONCE, until=state.live or 0):
        replaying.delete_purged(database, purged)
    else:
        database.transact(finish)


def _build_some(steps: Steps, state: Generations, index_some: Callable[[], bool]) -> None:
    """The cursor goes through the events, and then through what databuilder loaded."""
    steps.resume()
    runner, cursor = steps.view.runner, state.cursor or ""
    if not cursor:
        earlier_keys.link_all(steps.view)
    if cursor < event_log.END:
        ids = event_log.event_ids(runner, Span(after=cursor), _EVENTS_AT_ONCE)
        taken = _apply(steps, ids)
        cursor = ids[-1] if len(ids) == _EVENTS_AT_ONCE else event_log.END
        steps.in_turn(partial(_advance, cursor, taken))
    if event_log.END <= cursor < _PAST_LOADS:
        cursor = steps.in_turn(_replay_loads)
        steps.resume()
    if cursor == _PAST_LOADS:
        late = replaying.late_events(runner, _EVENTS_AT_ONCE)
        _apply(steps, late)
        replaying.unmark_late(runner, late)
        if not index_some() and len(late) < _EVENTS_AT_ONCE:
            with suppress(TooWide):
                steps.in_turn(_go_live)


def _apply(steps: Steps, ids: Sequence[str]) -> int:
    """Return how many of the events belong in the generation."""
    view = steps.view
    wanted = replaying.applied_among(view.runner, ids, view.generation.number)
    for batch in _batches(view, wanted):
        follow_up(steps, steps.write(partial(changes_for, batch)))
    return len(wanted)


def _batches(
    view: View, ids: Sequence[str], seconds_to_parse: float = MOST_SECONDS
) -> Iterator[Batch]:
    for texts in event_log.texts_in_parts(view.runner, ids):
        view.guard.spend(sum(map(len, texts.values())) // _CHARACTERS_A_ROW)
        events, order = map(parse_stored, texts.values()), event_order(view.runner, texts)
        yield Batch(events, view.ids.rules, order, seconds_to_parse)


def _advance(cursor: str, taken: int, view: View, state: Generations) -> None:
    replayed = (state.replayed or 0) + taken
    set_generations(view.runner, state._replace(cursor=cursor, replayed=replayed))


def _replay_loads(view: View, state: Generations) -> str:
    after = (state.cursor or "").removeprefix(event_log.END)
    if last := loaded_lineage.add_page_to_graph(view, after):
        cursor = event_log.END + last
    else:
        search_index.mark_stale(view, edits.users_named(view.runner))
        cursor = _PAST_LOADS
    _advance(cursor, 0, view, state)
    return cursor


def _go_live(view: View, state: Generations) -> None:
    """The few events that came last are taken in the same turn, or more would always follow."""
    transaction, coming = view.runner, view.generation
    if len(late := replaying.late_events(transaction, _EVENTS_AT_ONCE)) == _EVENTS_AT_ONCE:
        raise TooWide
    guarded = View(transaction, coming, guard=ShortTurn(set(), 2 * ROWS_IN_A_TURN))
    wanted = replaying.applied_among(transaction, late, coming.number)
    for batch in _batches(guarded, wanted, seconds_to_parse=0):
        apply_at_once(batch, guarded, is_live=False)
    replaying.unmark_late(transaction, late)
    replaced = Ids(state.live).prefix if state.live else None
    live = Generations(coming.number, None, None, state.replayed, replaced, coming.rules)
    set_generations(transaction, live)


def _progress(database: Database, state: Generations) -> Progress:
    replayed = state.replayed or 0
    if state.building:
        return Progress("building", replayed, event_log.count_events(database))
    return Progress("done" if state.obsolete is None else "clearing", replayed, replayed)
