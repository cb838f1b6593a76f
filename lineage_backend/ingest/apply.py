"""Applies events to the store in one transaction: lock, read summaries, apply rules, write."""

from collections.abc import Sequence
from functools import reduce

from msgspec.structs import replace

from lineage_backend.model import dataset_metadata, runs
from lineage_backend.model.runs import ResolvedRun, RunSummary
from lineage_backend.model.statements import Revision, statement_of
from lineage_backend.naming.key_rules import NO_RULES, KeyRules
from lineage_backend.naming.names import DatasetName
from lineage_backend.openlineage.events import Event
from lineage_backend.openlineage.parse import too_many_edges
from lineage_backend.store import history, summaries
from lineage_backend.store.changes.catalog import set_claim, set_dataset
from lineage_backend.store.changes.pending import Changes
from lineage_backend.store.changes.statements import set_statement
from lineage_backend.store.database import Runner
from lineage_backend.store.event_log import event_order
from lineage_backend.store.generations import Generations, View, lock_store
from .batch import Batch
from .summary_updates import SummaryUpdates

_Owners = dict[DatasetName, DatasetName]


def apply_events(events: Sequence[Event], transaction: Runner) -> None:
    apply_batch(Batch(events, NO_RULES), lock_store(transaction), transaction)


def apply_batch(
    batch: Batch, generations: Generations, transaction: Runner, most_edges: int | None = None
) -> KeyRules:
    """The caller holds the write lock. Return the store's key rules.

    A batch that was made under other rules is made again.
    """
    live = View(transaction, generations.answering())
    stored, known_runs = summaries.read_runs_of(live, batch.events.values())
    new = [event for event in batch.events.values() if event.id not in stored]
    if stored or batch.rules.text != live.ids.rules.text:
        batch = Batch(new, live.ids.rules)
    if new:
        _Derivation(live, batch, most_edges).run(known_runs)
    # A replay will come to the others by itself.
    passed = [event for event in new if event.id <= (generations.cursor or "")]
    if passed and (coming := generations.coming()):
        apply_stored(passed, View(transaction, coming))
    return live.ids.rules


def apply_stored(events: Sequence[Event], view: View) -> None:
    """Bring stored events into a generation. The caller holds the write lock."""
    batch = Batch(events, view.ids.rules, are_stored=True)
    _Derivation(view, batch).run(summaries.read_runs_of(view, events)[1])


class _Derivation:
    def __init__(self, view: View, batch: Batch, most_edges: int | None = None) -> None:
        self._view, self._batch, self._most_edges = view, batch, most_edges
        self._order = event_order(view.runner, batch.texts)
        self._stale_metadata: set[DatasetName] = set()

    def run(self, known_runs: dict[str, ResolvedRun]) -> None:
        moved = self._apply_events(known_runs)
        for followers in history.following(self._view, moved):
            self._follow(followers, moved)
        if self._stale_metadata:
            self._rebuild_metadata()

    def _apply_events(self, known_runs: dict[str, ResolvedRun]) -> _Owners:
        """Return the locations that have a new owner."""
        changes, batch = Changes(self._view), self._batch
        updates = SummaryUpdates(self._view, self._order, changes, batch)
        known = {
            e: known_runs.get(self._view.ids.statement_of(batch.events[e])) for e in batch.runs
        }
        merged = dict(batch.runs)
        for first, old in known.items():
            if old:
                merged[first] = runs.merge(merged[first], old.summary, self._order)
        for first, summary in merged.items():
            self._check_size(known[first], summary)
        owners, moved = self._claim(list(merged.values()), changes)
        for first, summary in merged.items():
            revision = self._revision(known[first], runs.resolve(summary, owners))
            set_statement(changes, revision, batch.logged[first])
            updates.add_revision(revision)
        for event_id in batch.new_ids:
            changes.add("number_events", event_id)
        self._stale_metadata |= updates.collect()
        changes.write()
        return moved

    def _check_size(self, old: ResolvedRun | None, new: RunSummary) -> None:
        """A run that is past the limit already may still end."""
        most = self._most_edges
        if most and new.most_edges > most and (not old or new.most_edges > old.summary.most_edges):
            raise too_many_edges(most)

    def _claim(self, revised: list[RunSummary], changes: Changes) -> tuple[_Owners, _Owners]:
        """Return the owners of the locations that the runs name, and those that are new."""
        named = {name for run in revised for name in [*run.locations, *run.claims]}
        known = summaries.read_claims(self._view, named)
        made = [claim for run in revised for claim in run.claims.items()]
        claims = self._order.latest_each([*known.items(), *made])
        moved = {}
        for location, claim in claims.items():
            if claim != (old := known.get(location)):
                set_claim(changes, location, claim)
                if old is None or old.value != claim.value:
                    moved[location] = claim.value
        return {location: claim.value for location, claim in claims.items()}, moved

    def _follow(self, followers: list[ResolvedRun], moved: _Owners) -> None:
        changes = Changes(self._view)
        updates = SummaryUpdates(self._view, self._order, changes, Batch((), NO_RULES))
        for old in followers:
            taken = {name: moved[name] for name in old.summary.unclaimed if name in moved}
            if (new := runs.resolve(old.summary, old.aliases | taken)) != old:
                revision = self._revision(old, new)
                set_statement(changes, revision, ())
                updates.add_revision(revision)
        self._stale_metadata |= updates.collect()
        changes.write()

    def _rebuild_metadata(self) -> None:
        """Last, since until now some edge may still have needed a column that goes."""
        changes = Changes(self._view)
        stale = summaries.read_summaries(self._view, datasets=self._stale_metadata).datasets
        for name, old in stale.items():
            implied = None
            for part in history.implying(self._view, name):
                parts = (statement_of(run, self._order).implied[name] for run in part)
                implied = reduce(dataset_metadata.merged_if_any, parts, implied)
            set_dataset(changes, old, replace(old, implied=implied))
        changes.write()

    def _revision(self, old: ResolvedRun | None, new: ResolvedRun) -> Revision:
        before = statement_of(old, self._order) if old else None
        return Revision(before, statement_of(new, self._order))
