"""Works out what a batch of events changes: read the summaries, apply the rules, collect rows.

Applying an event again changes nothing, so work that was interrupted is simply done again.
"""

from collections.abc import Mapping

from lineage_backend.model import runs
from lineage_backend.model.order import Order, Stamp
from lineage_backend.model.runs import ResolvedRun, RunSummary
from lineage_backend.model.sizes import WIDE
from lineage_backend.model.statements import Revision, statement_of
from lineage_backend.naming.names import DatasetName
from lineage_backend.openlineage.parse import too_many_edges
from lineage_backend.store.changes.catalog import set_claim
from lineage_backend.store.changes.pending import Changes
from lineage_backend.store.changes.saved_work import FollowUp
from lineage_backend.store.changes.statements import set_statement
from lineage_backend.store.connection.generations import View
from lineage_backend.store.graph import definitions, summaries
from .batch import Batch
from .summary_updates import SummaryUpdates

# A run's stored summary, if it has one, and the summary with the batch's events.
_MergedRuns = dict[Stamp, tuple[ResolvedRun | None, RunSummary]]


class EventGone(Exception):
    """Another projector has refused an event of the batch since it was read."""


def changes_for(batch: Batch, view: View, most_edges: Mapping[str, int] | None = None) -> Changes:
    """`most_edges` has the limit, by id, of each event that may still be refused."""
    merged, changes = merged_runs(batch, view, most_edges or {}), Changes(view)
    owners = _claim([summary for _, summary in merged.values()], batch.order, view, changes)
    updates = SummaryUpdates(view, batch.order, changes, batch.terms, batch.named, batch.job_events)
    for statement, (old, summary) in merged.items():
        revision = revision_of(old, runs.resolve(summary, owners), batch.order)
        set_statement(changes, revision, batch.events_of_run[statement])
        updates.add_revision(revision)
    return updates.collect()


def merged_runs(batch: Batch, view: View, most_edges: Mapping[str, int]) -> _MergedRuns:
    """Raises TooLarge. A run that is past the limit already may still end."""
    statements = {statement: view.ids.statement(statement) for statement in batch.runs}
    known, stored = summaries.read_runs_of(view, statements.values(), batch.events)
    if stored < len(batch.events):
        raise EventGone
    merged: _MergedRuns = {}
    for statement, summary in batch.runs.items():
        old = known.get(statements[statement])
        new = runs.merge(summary, old.summary, batch.order) if old else summary
        for most in filter(None, (most_edges.get(e.id) for e in batch.events_of_run[statement])):
            if new.most_edges > max(most, old.summary.most_edges if old else 0):
                raise too_many_edges(most)
        if (rows := new.size.rows) > WIDE:
            view.guard.spend(rows)
        merged[statement] = old, new
    linked = definitions.with_sql(view, [new for _, new in merged.values()])
    return {key: (old, new) for (key, (old, _)), new in zip(merged.items(), linked, strict=True)}


def revision_of(old: ResolvedRun | None, new: ResolvedRun, order: Order) -> Revision:
    return Revision(statement_of(old, order) if old else None, statement_of(new, order))


def _claim(
    revised: list[RunSummary], order: Order, view: View, changes: Changes
) -> dict[DatasetName, DatasetName]:
    """Return the owners of the locations that the runs name."""
    named = {name for run in revised for name in [*run.unclaimed, *run.claims]}
    known = summaries.read_claims(view, named)
    made = [claim for run in revised for claim in run.claims.items()]
    claims = order.latest_each([*known.items(), *made])
    for location, claim in claims.items():
        if claim != (old := known.get(location)):
            set_claim(changes, location, claim)
            if old is None or old.value != claim.value:
                changes.follow_ups.add(FollowUp("move", location))
    return {location: claim.value for location, claim in claims.items()}
