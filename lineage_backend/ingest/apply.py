"""Applies events to the store in one transaction: lock, read summaries, apply rules, write."""

import json
from collections import defaultdict
from collections.abc import Sequence
from functools import partial, reduce

from lineage_backend.events.model import Event
from lineage_backend.events.names import JobName
from lineage_backend.events.parse import canonical_text
from lineage_backend.rules import columns, edges, jobs, runs
from lineage_backend.rules.edges import PairSummary, Revision
from lineage_backend.rules.order import Order
from lineage_backend.rules.statements import Pair, Statement, statement_of
from lineage_backend.store import event_log, summaries
from lineage_backend.store.changes import Changes
from lineage_backend.store.database import Runner


def apply_events(events: Sequence[Event], transaction: Runner) -> None:
    # One lock for the whole store: docs/architecture.md says why.
    summaries.lock_store(transaction)
    stored, known_runs = summaries.read_runs(transaction, events)
    new_events = {event.id: event for event in events if event.id not in stored}
    if new_events:
        _Application(transaction, new_events).run(known_runs)


class _Application:
    def __init__(self, transaction: Runner, events: dict[str, Event]) -> None:
        self._transaction, self._events = transaction, events
        self._order = Order(self._canonical_text)
        self._changes = Changes()

    def run(self, known_runs: dict[str, runs.RunSummary]) -> None:
        by_pair: dict[Pair, list[Revision]] = defaultdict(list)
        by_job: dict[JobName, list[Revision]] = {
            event.job.name: [] for event in self._events.values() if event.job
        }
        for revision in self._revise_statements(known_runs):
            statements = list(filter(None, revision))
            for pair in {pair for statement in statements for pair in statement.lineage}:
                by_pair[pair].append(revision)
            for job in {statement.job for statement in statements if statement.job}:
                by_job.setdefault(job, []).append(revision)
        named = columns.named_by(self._events.values())

        known = summaries.read_summaries(self._transaction, by_pair, named, by_job)
        for dataset, named_columns in named.items():
            old = known.datasets.get(dataset)
            new = columns.merged_columns(old or {}, named_columns)
            self._changes.set_dataset(dataset, old, new)
        for job, revisions in by_job.items():
            self._revise_job(job, known.jobs, revisions)
        for pair, revisions in by_pair.items():
            self._revise_pair(pair, known.pairs.get(pair, PairSummary()), revisions)
        self._changes.write(self._transaction)

    def _revise_statements(self, known_runs: dict[str, runs.RunSummary]) -> list[Revision]:
        by_statement: dict[tuple[str | None, str], list[Event]] = defaultdict(list)
        for event in self._events.values():
            by_statement[event.run_id, "" if event.run_id else event.id].append(event)

        revisions = []
        for (run_id, _), events in by_statement.items():
            known = known_runs.get(run_id) if run_id else None
            parts = filter(None, [known, *map(runs.summarise, events)])
            summary = reduce(partial(runs.merge, order=self._order), parts)
            old = statement_of(known, self._order) if known else None
            revision = Revision(old, statement_of(summary, self._order))
            self._changes.set_statement(revision, summary, events)
            revisions.append(revision)
        return revisions

    def _revise_job(
        self, job: JobName, known: dict[JobName, jobs.LatestRun | None], revisions: list[Revision]
    ) -> None:
        def latest_other_run() -> jobs.LatestRun | None:
            revised = (new.stamp for _, new in revisions)
            return summaries.read_latest_run(self._transaction, job, leaving_out=revised)

        latest = jobs.latest_run(job, known.get(job), revisions, latest_other_run)
        if job not in known or latest != known[job]:
            self._changes.set_job(job, latest)

    def _revise_pair(self, pair: Pair, old: PairSummary, revisions: list[Revision]) -> None:
        def history(with_columns: bool) -> list[Statement]:
            revised = (new.stamp for _, new in revisions)
            others = summaries.read_history(
                self._transaction, pair, with_columns=with_columns, leaving_out=revised
            )
            return [statement_of(other, self._order) for other in others]

        new = edges.revised(pair, old, revisions, self._order, history)
        self._changes.set_pair(pair, old, new, revisions)

    def _canonical_text(self, event_id: str) -> str:
        event = self._events.get(event_id)
        text = event.text if event else event_log.event_text(self._transaction, event_id)
        return canonical_text(json.loads(text))
