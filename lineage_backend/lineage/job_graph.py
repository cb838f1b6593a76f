"""Marquez's lineage: jobs and datasets as nodes, joined by what each job reads and writes today."""

from collections.abc import Iterable
from typing import NamedTuple

from lineage_backend.catalog.datasets import Dataset, datasets_named
from lineage_backend.catalog.jobs import Job, JobDatasets, datasets_of_jobs, described_jobs
from lineage_backend.catalog.node_ids import find_node
from lineage_backend.core.errors import BadInput
from lineage_backend.core.retention import RetentionSettings
from lineage_backend.lineage.graph import DEFAULT_LIMIT
from lineage_backend.model.jobs import JobSummary
from lineage_backend.naming.names import DatasetName, JobName
from lineage_backend.store import catalog
from lineage_backend.store.generations import View


class JobGraph(NamedTuple):
    jobs: list[Job]
    datasets: list[Dataset]
    truncated: bool


def job_graph(view: View, node: str, depth: int, retention: RetentionSettings) -> JobGraph:
    """Go `depth` jobs far, over any dataset that two share: so siblings are in, as in Marquez."""
    target = find_node(view, node)
    if target.column or target.version:
        raise BadInput("nodeId: must name a dataset or a job, with no version")
    known, seen = _Jobs(view), set[DatasetName]()
    if target.dataset:
        users = known.using([target.dataset])
        reached = [job for job in users if target.dataset in known.work[job].outputs] or users
    else:
        reached = known.add([target.job] if target.job else [])

    jobs = dict.fromkeys(reached)
    for _ in range(depth):
        if not (datasets := known.datasets_of(reached) - seen) or len(jobs) > DEFAULT_LIMIT:
            break
        seen |= datasets
        reached = [job for job in known.using(datasets) if job not in jobs]
        jobs |= dict.fromkeys(reached)

    kept = list(jobs)[:DEFAULT_LIMIT]
    names = known.datasets_of(kept) | ({target.dataset} if target.dataset else set())
    return JobGraph(
        described_jobs(
            view, [known.summaries[job] for job in kept], retention, runs=1, known_work=known.work
        ),
        list(datasets_named(view, names).values()),
        len(kept) < len(jobs),
    )


class _Jobs:
    def __init__(self, view: View) -> None:
        self._view = view
        self.summaries: dict[JobName, JobSummary] = {}
        self.work: dict[JobName, JobDatasets] = {}

    def add(self, jobs: list[JobSummary]) -> list[JobName]:
        new = [job for job in jobs if job.name not in self.summaries]
        self.summaries |= {job.name: job for job in new}
        self.work |= datasets_of_jobs(self._view, new)
        return sorted(job.name for job in jobs)

    def using(self, datasets: Iterable[DatasetName]) -> list[JobName]:
        wanted = set(datasets)
        ever = self.add(catalog.users_of(self._view, wanted))
        return [job for job in ever if self.datasets_of([job]) & wanted]

    def datasets_of(self, jobs: Iterable[JobName]) -> set[DatasetName]:
        return {name for job in jobs for name in self.work[job].inputs + self.work[job].outputs}
