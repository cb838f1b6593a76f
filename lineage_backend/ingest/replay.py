"""Rebuilds all that is derived from the stored events, as a new generation beside the live one.

Each step is one transaction and the store knows where the work stands, so any server may take
the next, and a replay that is interrupted has spoiled nothing.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal

from msgspec import Struct

from lineage_backend.naming.key_rules import NO_RULES, KeyRules
from lineage_backend.openlineage.events import Event
from lineage_backend.openlineage.parse import parse_stored
from lineage_backend.store import edits, event_log, search_index
from lineage_backend.store.database import Database, Runner
from lineage_backend.store.event_log import Span
from lineage_backend.store.generations import (
    Generations,
    View,
    delete_some,
    lock_store,
    read_generations,
    set_generations,
)
from lineage_backend.store.ids import Ids
from . import loaded_lineage
from .apply import apply_stored
from .writer import EVENTS_PER_TRANSACTION, in_transactions

_DELETED_AT_ONCE = 2000
_PAST_LOADS = event_log.END * 2

# Returns whether it has more to do.
_Indexer = Callable[[View], bool]


class Progress(Struct, frozen=True):
    """`clearing` is the removal of the graph that a replay has replaced."""

    phase: Literal["building", "clearing", "done"]
    replayed: int
    events: int


def start(database: Database, rules: KeyRules | None = None) -> Progress:
    """Begin a replay, unless one is under way with these key rules. By default they stay."""

    def begin(transaction: Runner) -> Generations:
        state = lock_store(transaction)
        wanted = rules.text if rules else _rules_ahead(state)
        if state.building is None or state.building_rules != wanted:
            if given_up := state.coming():
                state = state._replace(obsolete=Ids(given_up.number).prefix)
            number = (state.building or state.live or 0) + 1
            state = state._replace(building=number, building_rules=wanted, cursor="", replayed=0)
            set_generations(transaction, state)
        return state

    return _progress(database, database.transact(begin))


def step(database: Database, index_some: _Indexer = lambda _: False) -> Progress:
    """`index_some` writes search documents, so that the first search need not wait for them."""
    state = read_generations(database)
    # Parsed before the lock is taken, which leaves new events their turn.
    ahead = _parsed(database, _next_ids(database, state), {}) if state.coming() else []
    return _progress(
        database, database.transact(partial(_step, {e.id: e for e in ahead}, index_some))
    )


def is_needed(database: Database, rules: KeyRules = NO_RULES) -> bool:
    """An upgrade can leave a store with its events alone, and new key rules change its keys."""
    state = read_generations(database)
    return state.live is None or not state.live_rules == _rules_ahead(state) == rules.text


def _rules_ahead(state: Generations) -> str | None:
    return state.building_rules if state.building else state.live_rules


def _step(ahead: dict[str, Event], index_some: _Indexer, transaction: Runner) -> Generations:
    state = lock_store(transaction)
    if state.obsolete is not None:
        if delete_some(transaction, state.obsolete, _DELETED_AT_ONCE) < _DELETED_AT_ONCE:
            state = state._replace(obsolete=None)
    elif coming := state.coming():
        view = View(transaction, coming)
        if (state.cursor or "") < event_log.END:
            state = _replay_events(view, state, ahead)
        if event_log.END <= (state.cursor or "") < _PAST_LOADS:
            state = _replay_loads(view, state)
        if state.cursor == _PAST_LOADS and not index_some(view):
            replaced = Ids(state.live).prefix if state.live else None
            state = Generations(
                coming.number, None, None, state.replayed, replaced, coming.key_rules
            )
    set_generations(transaction, state)
    return state


def _replay_events(view: View, state: Generations, ahead: dict[str, Event]) -> Generations:
    # Listed again under the lock: an event may have arrived among those that were parsed.
    waiting = _next_ids(view.runner, state)
    if events := _parsed(view.runner, waiting, ahead):
        apply_stored(events, view)
        state = state._replace(cursor=events[-1].id, replayed=(state.replayed or 0) + len(events))
    if len(events) == len(waiting) < EVENTS_PER_TRANSACTION:
        return state._replace(cursor=event_log.END)
    return state


def _replay_loads(view: View, state: Generations) -> Generations:
    """After the events, the cursor goes on through what databuilder loaded."""
    if last := loaded_lineage.add_page_to_graph(
        view, (state.cursor or "").removeprefix(event_log.END)
    ):
        return state._replace(cursor=event_log.END + last)
    search_index.mark_stale(view, edits.users_named(view.runner))
    return state._replace(cursor=_PAST_LOADS)


def _next_ids(runner: Runner, state: Generations) -> list[str]:
    return event_log.event_ids(runner, Span(after=state.cursor or ""), EVENTS_PER_TRANSACTION)


def _parsed(runner: Runner, ids: list[str], ahead: dict[str, Event]) -> Sequence[Event]:
    """Return as many of the first events as fit a transaction."""
    texts = event_log.texts_of(runner, [each for each in ids if each not in ahead])
    events = (ahead.get(each) or parse_stored(next(texts)[1]) for each in ids)
    return next(in_transactions(events), ())


def _progress(database: Database, state: Generations) -> Progress:
    replayed = state.replayed or 0
    if state.building:
        return Progress("building", replayed, event_log.count_events(database))
    return Progress("done" if state.obsolete is None else "clearing", replayed, replayed)
