"""A job, with what it reads and writes today."""

import uuid
from collections.abc import Sequence
from typing import NamedTuple

from lineage_backend.catalog.facets import Description, FacetLoader
from lineage_backend.catalog.namespaces import find_namespace
from lineage_backend.catalog.pages import Listing
from lineage_backend.catalog.runs import Run, described_runs, job_version_of
from lineage_backend.core.errors import UnknownName
from lineage_backend.core.retention import RetentionSettings
from lineage_backend.model.edges import Retirement
from lineage_backend.model.jobs import JobSummary
from lineage_backend.model.statements import Pair, Statement
from lineage_backend.naming.names import DatasetName, JobName
from lineage_backend.store import catalog, statements
from lineage_backend.store.catalog import Page
from lineage_backend.store.generations import View
from lineage_backend.store.summaries import read_summaries

_LATEST_RUNS = 10


class JobDatasets(NamedTuple):
    inputs: list[DatasetName]
    outputs: list[DatasetName]
    version: uuid.UUID | None


class Job(NamedTuple):
    summary: JobSummary
    about: Description
    work: JobDatasets
    latest_runs: list[Run]

    @property
    def latest_run(self) -> Run | None:
        return self.latest_runs[0] if self.latest_runs else None

    @property
    def parent(self) -> JobName | None:
        parent = self.latest_run and self.latest_run.parent
        return parent.job if parent else None


def first_job(view: View, names: Sequence[JobName]) -> JobSummary | None:
    stored = read_summaries(view, jobs=names).jobs
    return next((stored[n] for n in names if n in stored and not stored[n].deleted), None)


def find_job(view: View, namespace: str, name: str) -> JobSummary:
    if job := first_job(view, [JobName(namespace.strip(), name.strip())]):
        return job
    raise UnknownName(f"job: no job {name!r} in the namespace {namespace!r}.")


def job_named(view: View, namespace: str, name: str, retention: RetentionSettings) -> Job:
    return described_jobs(view, [find_job(view, namespace, name)], retention)[0]


def jobs_in(
    view: View, namespace: str | None, states: list[str], page: Page, retention: RetentionSettings
) -> Listing[Job]:
    """`states` are those of the latest run; with none, every job is listed."""
    within = None if namespace is None else find_namespace(view, namespace)
    if states:
        listed, total = catalog.jobs_in_states(view, within, states, page)
    else:
        listed, total = catalog.jobs(view, within, page)
    return Listing(described_jobs(view, listed, retention), total)


def runs_of(
    view: View, namespace: str, name: str, page: Page, retention: RetentionSettings
) -> Listing[Run]:
    job = find_job(view, namespace, name)
    [listed] = statements.runs_of(view, [job.name], page)
    return Listing(described_runs(view, listed, retention), job.runs)


def described_jobs(
    view: View,
    listed: Sequence[JobSummary],
    retention: RetentionSettings,
    runs: int = _LATEST_RUNS,
    known_work: dict[JobName, JobDatasets] | None = None,
) -> list[Job]:
    latest = statements.runs_of(view, [job.name for job in listed], Page(runs))
    described = iter(described_runs(view, [run for some in latest for run in some], retention))
    loader, work = FacetLoader(view), known_work or datasets_of_jobs(view, listed)
    jobs = [
        Job(job, loader.describe(job.facets), work[job.name], [next(described) for _ in some])
        for job, some in zip(listed, latest, strict=True)
    ]
    loader.load()
    return jobs


def datasets_of_jobs(view: View, jobs: Sequence[JobSummary]) -> dict[JobName, JobDatasets]:
    """A job's work is that of its latest settled statement with a dataset, and of a later run.

    The standing sources of those outputs count as inputs, so that this agrees with the graph.
    """
    current = _current_statements(view, jobs)
    wanted = [Pair(job, o) for job, some in current.items() for said in some for o in said.writes]
    pairs = read_summaries(view, pairs=wanted).pairs

    def work(job: JobName) -> JobDatasets:
        inputs, outputs = set[DatasetName](), set[DatasetName]()
        for said in current[job]:
            inputs |= said.reads
            for output in said.writes:
                pair = pairs.get(Pair(job, output))
                if not (pair and pair.retirement.covers(said.stamp)):
                    outputs.add(output)
                    inputs.update(pair.source_times() if pair else ())
        version = job_version_of(current[job][0]) if current[job] else None
        return JobDatasets(sorted(inputs), sorted(outputs), version)

    return {job: work(job) for job in current}


def _current_statements(view: View, jobs: Sequence[JobSummary]) -> dict[JobName, list[Statement]]:
    settled = {s.job: s for s in statements.latest_settled(view, (job.name for job in jobs))}
    run_ids = (view.ids.run(job.latest_run.run_id) for job in jobs if job.latest_run)
    last_runs = {said.job: said for said in statements.with_ids(view, run_ids).values()}

    def current(job: JobSummary) -> list[Statement]:
        first, run = settled.get(job.name), last_runs.get(job.name)
        later = run if run and (first is None or run.stamp > first.stamp) else None
        deletion = Retirement(job_deleted=job.deleted_until)
        return [said for said in (first, later) if said and not deletion.covers(said.stamp)]

    return {job.name: current(job) for job in jobs}
