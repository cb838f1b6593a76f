"""Decides whose sender must wait until the event is applied.

Readers wait for every acknowledged event, so one that will be slow is not acknowledged before it
is applied. Nor is one that may take its run past the limit: the reply must say so.
"""

from collections.abc import Sequence

from lineage_backend.model.sizes import WIDE, total
from lineage_backend.model.statements import Pair
from lineage_backend.naming.names import DatasetName
from lineage_backend.store.connection.generations import View
from lineage_backend.store.events import backlog
from lineage_backend.store.events.backlog import BacklogCheck, NewEvent
from .arrivals import Arrival


def must_wait(
    view: View, arrivals: Sequence[Arrival], most_edges: int
) -> tuple[set[str], BacklogCheck]:
    """Return their ids. They hold only if the check has found the view's generation live."""
    ids, rules = view.ids, view.ids.rules

    def pairs_of(each: Arrival) -> list[str]:
        job = each.job and rules.shared_job(each.job, each.is_dbt_model)
        return [ids.pair(Pair(job, rules.meant_by(output))) for output in each.outputs]

    def id_of(name: DatasetName) -> str:
        return ids.dataset(rules.meant_by(name))

    pairs = {each.id: pairs_of(each) for each in arrivals}
    claims = {each.id: [(id_of(at), id_of(by)) for at, by in each.claims] for each in arrivals}
    events = [each.stored for each in arrivals]
    checked = backlog.look_ahead(
        view,
        filter(None, (each.run_id for each in events)),
        {pair for listed in pairs.values() for pair in listed},
        {claim for listed in claims.values() for claim in listed},
    )
    for event in events:
        if event.run_id:
            checked.run_sizes[event.run_id][event.likeness] = event.size

    def may_be_too_large(event: NewEvent) -> bool:
        size = total(checked.run_sizes[event.run_id].values()) if event.run_id else event.size
        return event.is_wide or size.edges > most_edges or size.rows > WIDE

    heavy = {
        each.id
        for each in arrivals
        if may_be_too_large(each.stored)
        or not checked.wide_pairs.isdisjoint(pairs[each.id])
        or not checked.wide_claims.isdisjoint(claims[each.id])
    }
    return heavy, checked
