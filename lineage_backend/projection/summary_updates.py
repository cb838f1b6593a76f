"""Updates the summaries of the terms, datasets, jobs, pairs and routines that new events touch."""

from collections import defaultdict
from collections.abc import Mapping
from functools import partial, reduce

from msgspec.structs import replace

from lineage_backend.model import edges, jobs, siblings, terms
from lineage_backend.model.dataset_metadata import DatasetMetadata, merged_if_any
from lineage_backend.model.datasets import DatasetSummary, retracts_metadata
from lineage_backend.model.definitions import RoutineKey, routines_named, with_bodies
from lineage_backend.model.edges import PairSummary, Retirement
from lineage_backend.model.jobs import JobSummary
from lineage_backend.model.lifecycle import revised_lifecycle
from lineage_backend.model.order import Order, Stamp
from lineage_backend.model.statements import Pair, Revision, Statement, statement_of
from lineage_backend.naming.names import DatasetName, JobName
from lineage_backend.openlineage.events import Event
from lineage_backend.store.changes.catalog import (
    set_dataset,
    set_job,
    set_read_by_people,
    set_routines,
    set_term,
)
from lineage_backend.store.changes.pairs import set_pair
from lineage_backend.store.changes.pending import Changes
from lineage_backend.store.changes.saved_work import FollowUp
from lineage_backend.store.changes.statements import set_first_siblings, set_uses
from lineage_backend.store.connection.generations import View
from lineage_backend.store.graph import summaries
from lineage_backend.store.graph.definitions import read_routines
from lineage_backend.store.history import earlier_statements, health


class SummaryUpdates:
    """The last three arguments are what the events say by themselves, apart from their runs."""

    def __init__(
        self,
        view: View,
        order: Order,
        changes: Changes,
        seen_terms: Mapping[terms.Term, terms.TermSummary] | None = None,
        named: Mapping[DatasetName, DatasetMetadata] | None = None,
        job_events: Mapping[JobName, list[Event]] | None = None,
    ) -> None:
        self._view, self._order, self._changes = view, order, changes
        self._terms, self._named, self._job_events = seen_terms or {}, named or {}, job_events or {}
        self._by_dataset: dict[DatasetName, list[Revision]] = defaultdict(list)
        self._by_job: dict[JobName, list[Revision]] = defaultdict(list)
        self._by_pair: dict[Pair, list[Revision]] = defaultdict(list)
        self._by_routine: dict[DatasetName, list[Revision]] = defaultdict(list)
        # What all statements imply of a dataset, where that has been added up anew.
        self.implied: dict[DatasetName, DatasetMetadata | None] = {}

    def add_revision(self, revision: Revision) -> None:
        both = list(filter(None, revision))
        for dataset in {name for each in both for name in [*each.versions, *each.implied]}:
            self._by_dataset[dataset].append(revision)
        for job in {each.job for each in both if each.job}:
            self._by_job[job].append(revision)
        for pair in {pair for each in both for pair in each.lineage}:
            self._by_pair[pair].append(revision)
        for word in {key.parts[-1] for each in both for key in each.routines}:
            self._by_routine[routines_named(word)].append(revision)

    def collect(self) -> Changes:
        dataset_names = {*self._named, *self._by_dataset, *(p.output for p in self._by_pair)}
        dataset_names.update(self.implied)
        self._routines()
        job_names = {*self._job_events, *self._by_job}
        known = summaries.read_summaries(
            self._view,
            pairs=self._by_pair,
            datasets=dataset_names,
            jobs=job_names,
            terms=self._terms,
        )
        for term, seen in self._terms.items():
            old = known.terms.get(term)
            set_term(self._changes, term, old, terms.merged_term(old, seen))
        datasets = {name: self._dataset(name, known.datasets.get(name)) for name in dataset_names}
        new_jobs = {name: self._job(name, known.jobs.get(name)) for name in job_names}

        pairs_by_job = defaultdict(list)
        for summary in known.pairs.values():
            pairs_by_job[summary.job].append(summary)
        for name, revisions in self._by_job.items():
            set_uses(self._changes, name, revisions, pairs_by_job[name])

        pairs = {pair: known.pairs.get(pair) or PairSummary(pair) for pair in self._by_pair}
        retired = {name: _retirement(dataset) for name, dataset in datasets.items()}
        recreated = (n for n, d in known.datasets.items() if _retirement(d) != retired[n])
        deleted = (
            n for n, old in known.jobs.items() if old.deleted_until != new_jobs[n].deleted_until
        )
        retiring = summaries.read_pairs_of(self._view, recreated, deleted)
        first_siblings = earlier_statements.first_siblings(self._view, self._by_pair, self._order)
        for pair, old_pair in (pairs | {each.pair: each for each in retiring}).items():
            new_pair = self._edges(old_pair, first_siblings.get(pair))
            deleted_until = self._job_deleted(old_pair, new_pair.job, new_jobs)
            retirement = retired.get(pair.output, old_pair.retirement)
            new_pair = new_pair.retired_by(retirement._replace(job_deleted=deleted_until))
            set_pair(self._changes, old_pair, new_pair, self._by_pair.get(pair, []))
        stale = (name for name, some in self._by_dataset.items() if retracts_metadata(name, some))
        self._changes.follow_ups.update(FollowUp("metadata", name) for name in stale)
        return self._changes

    def _dataset(self, name: DatasetName, old: DatasetSummary | None) -> DatasetSummary:
        known, revisions = old or DatasetSummary(name), self._by_dataset.get(name, [])
        lifecycle = known.lifecycle
        if any(name in each.versions for revision in revisions for each in revision if each):
            latest = partial(earlier_statements.latest_version, self._view, name, order=self._order)
            latest_other = partial(latest, leaving_out=_stamps(revisions))
            lifecycle = revised_lifecycle(
                name,
                lifecycle,
                revisions,
                self._order,
                latest_other,
                lambda most: health.write_times(self._view, [name], most).get(name, []),
            )
        named = merged_if_any(known.named, self._named.get(name))
        implied = (statement.implied.get(name) for _, statement in revisions)
        implied_now = reduce(merged_if_any, implied, self.implied.get(name, known.implied))
        new = replace(known, named=named, implied=implied_now, lifecycle=lifecycle)
        set_dataset(self._changes, old, new)
        return new

    def _routines(self) -> None:
        """If a body is taken back, those of the others that follow its name are added up anew."""
        known = read_routines(self._view, self._by_routine)
        for name, revisions in self._by_routine.items():
            start, given = known.get(name, {}), [new for _, new in revisions]
            if any(
                old and old.routines and _defining(old) != _defining(new) for old, new in revisions
            ):
                ids = set(earlier_statements.followers(self._view, [name]))
                ids.difference_update(map(self._view.ids.statement, _stamps(revisions)))
                others = summaries.read_runs(View(self._view.runner, self._view.generation), ids)
                start, given = {}, given + [statement_of(r, self._order) for r in others.values()]
            bodies = (e for each in given for e in _defining(each) if e[0].parts[-1] == name.name)
            set_routines(self._changes, name, known.get(name, {}), with_bodies(start, bodies))

    def _job(self, name: JobName, old: JobSummary | None) -> JobSummary:
        new, revisions = old, self._by_job.get(name, [])
        for event in self._job_events.get(name, []):
            new = jobs.with_event(new, event, self._view.ids.rules)
        assert new, "a statement's job is that of one of its events"
        latest_other = partial(
            earlier_statements.latest_run, self._view, name, leaving_out=_stamps(revisions)
        )
        new = jobs.with_revisions(new, revisions, latest_other)
        set_job(self._changes, old, new)
        if new.uses:
            read = {table for revision in revisions for s in revision if s for table in s.reads}
            set_read_by_people(self._changes, read)
        return new

    def _edges(self, old: PairSummary, first_siblings: list[Statement] | None) -> PairSummary:
        revisions = self._by_pair.get(old.pair, [])
        if first_siblings is not None:
            revisions = siblings.with_first_siblings(old.pair, revisions, first_siblings)
            set_first_siblings(self._changes, old.pair, revisions)

        def others(query: edges.HistoryQuery) -> list[Statement]:
            return earlier_statements.statements_about(
                self._view, old.pair, query, self._order, leaving_out=_stamps(revisions)
            )

        return edges.revised(old, revisions, self._order, others)

    def _job_deleted(
        self, old: PairSummary, job: JobName | None, revised: dict[JobName, JobSummary]
    ) -> int | None:
        """Of the jobs that share a pair, the one that last stated an edge takes them all along."""
        if job is None or (job == old.job and job not in revised):
            return old.retirement.job_deleted
        known = revised.get(job) or summaries.read_summaries(self._view, jobs=[job]).jobs.get(job)
        return known.deleted_until if known else None


def _retirement(dataset: DatasetSummary) -> Retirement:
    return Retirement(dataset.lifecycle.retired, None, dataset.redefined_at, dataset.replaced_at)


def _defining(statement: Statement) -> set[tuple[RoutineKey, bytes, int]]:
    return {(key, body, statement.stamp.time) for key, body in statement.routines.items()}


def _stamps(revisions: list[Revision]) -> list[Stamp]:
    return [new.stamp for _, new in revisions]
