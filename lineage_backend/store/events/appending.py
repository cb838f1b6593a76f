"""Stores new events and puts them into the backlog, in one statement.

Readers wait for every acknowledged event. So the statement also tells which events are awaited, and
acknowledged only once they are applied: the wide ones, the heavy ones that find the backlog busy,
and those that may be refused for the size of their run.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from lineage_backend.core.errors import Unavailable
from lineage_backend.core.limits import DEFAULT_LIMITS, Limits, set_by
from lineage_backend.model import sizes
from lineage_backend.model.sizes import Size
from lineage_backend.model.statements import Pair
from lineage_backend.naming.names import DatasetName, JobName
from ..connection.generations import FORMAT, Generation, View, live_generation
from ..connection.ids import Ids, digest
from .parsed_events import pack_together


class NewEvent(NamedTuple):
    """`properties` are those of its own node. A wide event has no parsed form, and no weight."""

    id: str
    properties: dict[str, object]
    parsed: bytes
    weight: int
    # Its own id stands in for that of a run.
    run_id: str
    size: Size
    # Events of a run that name the same datasets share this, and do not add up.
    likeness: int
    job: JobName | None
    is_dbt_model: bool
    outputs: tuple[DatasetName, ...]
    # Each as a location and a table.
    claims: tuple[tuple[DatasetName, DatasetName], ...]

    @property
    def is_wide(self) -> bool:
        return not self.parsed


class Appended(NamedTuple):
    awaited: set[str]
    live: Generation


def append(view: View, events: Sequence[NewEvent], limits: Limits = DEFAULT_LIMITS) -> Appended:
    """The view's generation is a guess at the live one. A wrong guess costs a round trip."""
    given = _described(view.ids, events)
    given.update(format=FORMAT, live=[view.generation.number, view.generation.rules or ""])
    given["most"] = {
        "edges": limits.run_edges,
        "pending": limits.backlog,
        "rows": sizes.WIDE,
        "weight": sizes.WEIGHT_OF_A_BATCH // 2,
        "pair_bytes": sizes.WIDE_PAIR_BYTES,
        "followers": sizes.MANY_FOLLOWERS,
    }
    [[is_taken, *state, pending, awaited]] = view.run("backlog/append", given=given)
    if is_taken:
        return Appended({each.id for each in events}.intersection(awaited), view.generation)
    live = live_generation(*state)
    if pending >= limits.backlog:
        raise Unavailable(
            f"The backlog is full: {pending:,} events wait to be applied; {set_by('backlog')}"
        )
    return append(View(view.runner, live), events, limits)


def _described(ids: Ids, events: Sequence[NewEvent]) -> dict[str, object]:
    by_id, rules = {each.id: each for each in events}, ids.rules
    runs = {run: int(digest(run.encode())[:15], 16) for run in {each.run_id for each in events}}
    pending = {
        "parsed": pack_together({each.id: each.parsed for each in events if each.parsed}),
        "wide": [each.id for each in by_id.values() if each.is_wide],
        "weight": sum(each.weight for each in events),
        "sizes": list(chain(*{(runs[e.run_id], e.likeness, *e.size) for e in events})),
    }
    return {
        # Transactions that lock ids in one order cannot deadlock.
        "events": [[by_id[each].properties, runs[by_id[each].run_id]] for each in sorted(by_id)],
        "ids": list(by_id),
        "heavy": [each.id for each in events if each.weight >= sizes.HEAVY],
        "pending": pending,
        "runs": list(runs.values()),
        "statements": list(map(ids.run, runs)),
        "pairs": [
            [each.id, ids.pair(Pair(job, rules.meant_by(output)))]
            for each in events
            for job in [each.job and rules.shared_job(each.job, each.is_dbt_model)]
            for output in each.outputs
        ],
        "claims": [
            [each.id, *(ids.dataset(rules.meant_by(name)) for name in claim)]
            for each in events
            for claim in each.claims
        ],
    }
