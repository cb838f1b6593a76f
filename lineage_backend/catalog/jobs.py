"""The one view of a job, with what it reads and writes today."""

import uuid
from collections.abc import Collection, Iterable, Sequence
from itertools import chain, islice
from typing import NamedTuple

from lineage_backend.amundsen.resources import Edit
from lineage_backend.core.errors import UnknownName
from lineage_backend.core.pages import Listing, Page
from lineage_backend.model.edges import PairSummary, Retirement
from lineage_backend.model.jobs import JobSummary
from lineage_backend.model.statements import Pair, Statement
from lineage_backend.naming.names import DatasetName, JobName
from lineage_backend.openlineage.facets import (
    JOB_TYPE,
    SQL,
    SQL_DEFAULTS,
    Facets,
    Labels,
    Query,
    SomeFacets,
    owner_names,
    query_of,
    tags_of,
)
from lineage_backend.store.catalog import listings, lookup
from lineage_backend.store.connection.generations import View
from lineage_backend.store.graph.hidden_edges import hidden_edges
from lineage_backend.store.graph.summaries import read_summaries
from lineage_backend.store.history import statements
from .annotations import DEFAULT_TAG, Annotations
from .facets import FacetLoader, load_facets
from .marquez_tags import edits_of_jobs
from .namespaces import find_namespace
from .runs import Run, detailed_runs, job_version_of

_LATEST_RUNS = 10
_RUNS_FOR_VERSIONS = 1000


class JobDatasets(NamedTuple):
    """What a job reads and writes today."""

    inputs: Sequence[DatasetName] = ()
    outputs: Sequence[DatasetName] = ()
    version: uuid.UUID | None = None

    @property
    def used(self) -> set[DatasetName]:
        return {*self.inputs, *self.outputs}


class Job(NamedTuple):
    """`brief_jobs` leaves all after `facets` empty, and `detailed_jobs` fills them."""

    summary: JobSummary
    facets: Facets
    datasets: JobDatasets = JobDatasets()
    latest_runs: Sequence[Run] = ()
    edits: Sequence[Edit] = ()

    @property
    def tags(self) -> list[str]:
        stated = Annotations(tags=dict.fromkeys(self.labels.tags, DEFAULT_TAG))
        return sorted(stated.edited(self.edits).tags)

    @property
    def labels(self) -> Labels:
        """The tags and owners that its own facets give it, or its runs."""
        return self.summary.labels.plus(tags_of(self.facets), owner_names(self.facets))

    @property
    def parent(self) -> JobName | None:
        parent = self.latest_runs[0].parent if self.latest_runs else None
        return parent.job if parent else None


def first_job(view: View, names: Sequence[JobName]) -> JobSummary | None:
    stored = read_summaries(view, jobs=names).jobs
    return next((stored[n] for n in names if n in stored and not stored[n].deleted), None)


def find_job(view: View, namespace: str, name: str) -> JobSummary:
    if job := first_job(view, [JobName(namespace.strip(), name.strip())]):
        return job
    raise UnknownName(f"job: no job {name!r} in the namespace {namespace!r}.")


def job_named(view: View, namespace: str, name: str) -> Job:
    return detailed_jobs(view, [find_job(view, namespace, name)])[0]


def jobs_in(view: View, namespace: str | None, states: list[str], page: Page) -> Listing[Job]:
    """`states` are those of the latest run; with none, every job is listed."""
    within = None if namespace is None else find_namespace(view, namespace)
    if states:
        listed, total = listings.jobs_in_states(view, within, states, page)
    else:
        listed, total = listings.jobs(view, within, page)
    return Listing(detailed_jobs(view, listed), total)


def runs_of(view: View, namespace: str, name: str, page: Page) -> Listing[Run]:
    job = find_job(view, namespace, name)
    [listed] = statements.runs_of(view, [job.name], page)
    return Listing(detailed_runs(view, listed), job.runs)


def versions_of(view: View, namespace: str, name: str) -> list[tuple[int, Run]]:
    """Return when each version of the latest runs began, and its latest run; the newest first."""
    [listed] = statements.runs_of(
        view, [find_job(view, namespace, name).name], Page(_RUNS_FOR_VERSIONS)
    )
    began = {job_version_of(run): run.run.summary.details.first_time for run in listed}
    latest = {job_version_of(run): run for run in reversed(listed)}
    return list(zip(began.values(), detailed_runs(view, [latest[v] for v in began]), strict=True))


def jobs_using(
    view: View, dataset_id: str, limit: int, only: SomeFacets
) -> tuple[list[Job], list[Job]]:
    """Return the jobs that only read a dataset and those that write it, the latest first."""
    readers, writers = lookup.readers_and_writers(view, dataset_id)
    sides = [
        [JobName(*job[:2]) for job in sorted(side, key=lambda job: -(job.time or 0))[:limit]]
        for side in (sorted(set(readers) - set(writers)), writers)
    ]
    jobs = brief_jobs(view, chain(*sides), only)
    reading, writing = ([jobs[name] for name in side if name in jobs] for side in sides)
    return reading, writing


def brief_jobs(view: View, names: Iterable[JobName], only: SomeFacets) -> dict[JobName, Job]:
    stored = read_summaries(view, jobs=names).jobs.values()
    facets = load_facets(view, (job.facets for job in stored), only)
    return {job.summary.name: job for job in map(Job, stored, facets)}


def latest_queries(
    view: View, writes: Collection[tuple[JobName, DatasetName]]
) -> dict[tuple[JobName | None, DatasetName], Query]:
    """Return the latest SQL of each job, in the dialect of the table that comes with it."""
    jobs = brief_jobs(view, {job for job, _ in writes}, only=[SQL, SQL_DEFAULTS, JOB_TYPE])
    return {
        (job, table): query
        for job, table in sorted(writes)
        if job in jobs and (query := query_of(jobs[job].facets, None, [table.namespace]))
    }


def detailed_jobs(
    view: View,
    listed: Sequence[JobSummary],
    runs: int = _LATEST_RUNS,
    known: dict[JobName, JobDatasets] | None = None,
    shared: FacetLoader | None = None,
) -> list[Job]:
    """What a `shared` loader has been asked for is loaded too."""
    latest = statements.runs_of(view, [job.name for job in listed], Page(runs))
    # A job's facets are mostly in the events of its last run.
    facets = list(map((loader := shared or FacetLoader(view)).add, (job.facets for job in listed)))
    detailed = iter(detailed_runs(view, list(chain(*latest)), loader))
    datasets = known or datasets_of_jobs(view, listed)
    edits = edits_of_jobs(view.runner, (job.name for job in listed))
    return [
        Job(
            job,
            own_facets,
            datasets[job.name],
            list(islice(detailed, len(own_runs))),
            edits[job.name],
        )
        for job, own_facets, own_runs in zip(listed, facets, latest, strict=True)
    ]


def datasets_of_jobs(view: View, jobs: Sequence[JobSummary]) -> dict[JobName, JobDatasets]:
    """Take those of a job's latest settled statement that names a dataset, and of a later run.

    The standing sources of those outputs count as inputs, so that this agrees with the graph.
    """
    current = _current_statements(view, jobs)
    wanted = [
        Pair(s.shared_job, o) for listed in current.values() for s in listed for o in s.writes
    ]
    pairs, hidden = read_summaries(view, pairs=wanted).pairs, hidden_edges(view)

    def datasets_of(job: JobName) -> JobDatasets:
        inputs, outputs = set[DatasetName](), set[DatasetName]()
        for statement in current[job]:
            if not _is_replaced(statement, pairs):
                inputs |= statement.reads
            for output in statement.writes:
                pair = pairs.get(Pair(statement.shared_job, output))
                if not (pair and pair.retirement.covers(statement.stamp)):
                    outputs.add(output)
                    inputs.update(hidden.shown(pair.source_times(), output) if pair else ())
        version = job_version_of(current[job][0]) if current[job] else None
        return JobDatasets(sorted(inputs), sorted(outputs), version)

    return {job: datasets_of(job) for job in current}


def _is_replaced(statement: Statement, pairs: dict[Pair, PairSummary]) -> bool:
    """Tell whether its job has since run under another name."""
    settled = [pairs[pair].sources.settled if pair in pairs else None for pair in statement.lineage]
    return bool(settled) and all(s and s.time > statement.stamp.time for s in settled)


def _current_statements(view: View, jobs: Sequence[JobSummary]) -> dict[JobName, list[Statement]]:
    settled = {s.job: s for s in statements.latest_settled(view, (job.name for job in jobs))}
    latest = {job.latest_run.run_id for job in jobs if job.latest_run}
    run_ids = map(view.ids.run, latest - {each.stamp.run_id for each in settled.values()})
    last_runs = {each.job: each for each in statements.with_ids(view, run_ids).values()}

    def current(job: JobSummary) -> list[Statement]:
        first, run = settled.get(job.name), last_runs.get(job.name)
        later = run if run and (first is None or run.stamp > first.stamp) else None
        deletion = Retirement(job_deleted=job.deleted_until)
        return [each for each in (first, later) if each and not deletion.covers(each.stamp)]

    return {job.name: current(job) for job in jobs}
