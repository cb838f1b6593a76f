"""Marquez's lineage: jobs and datasets as nodes, joined by what each job reads and writes today."""

from collections import defaultdict
from collections.abc import Set
from typing import NamedTuple

from lineage_backend.catalog.dataset import Dataset
from lineage_backend.catalog.datasets import datasets_named
from lineage_backend.catalog.facets import FacetLoader
from lineage_backend.catalog.jobs import Job, JobDatasets, datasets_of_jobs, detailed_jobs
from lineage_backend.catalog.node_ids import find_node
from lineage_backend.core.errors import BadInput
from lineage_backend.core.walk import Path, walk
from lineage_backend.model.jobs import JobSummary
from lineage_backend.naming.names import DatasetName, JobName
from lineage_backend.store.catalog import listings
from lineage_backend.store.connection.generations import View
from .graph import DEFAULT_LIMIT


class JobGraph(NamedTuple):
    jobs: list[Job]
    datasets: list[Dataset]
    truncated: bool


def job_graph(view: View, node_id: str, depth: int) -> JobGraph:
    """Go `depth` jobs far, over any dataset that two share. As in Marquez, siblings count."""
    root = find_node(view, node_id)
    if root.column or root.version:
        raise BadInput("nodeId: must name a dataset or a job, with no version")
    known = _Jobs(view)
    if root.dataset:
        users = known.users_of({root.dataset})[root.dataset]
        starts = [job for job in users if root.dataset in known.datasets[job].outputs] or users
    else:
        starts = known.add([root.job] if root.job else [])
    paths = walk(map(Path, starts), known.neighbours_of, depth, DEFAULT_LIMIT).paths
    kept = sorted(paths, key=lambda job: (paths[job].distance, job))[:DEFAULT_LIMIT]
    names = {name for job in kept for name in known.datasets[job].used}
    # A dataset's facets are mostly in the last event of its job.
    loader = FacetLoader(view)
    datasets = datasets_named(view, names.union([root.dataset] if root.dataset else []), loader)
    jobs = detailed_jobs(view, [known.summaries[job] for job in kept], 1, known.datasets, loader)
    return JobGraph(jobs, list(datasets.values()), len(kept) < len(paths))


class _Jobs:
    def __init__(self, view: View) -> None:
        self._view, self._crossed = view, set[DatasetName]()
        self.summaries: dict[JobName, JobSummary] = {}
        self.datasets: dict[JobName, JobDatasets] = {}

    def add(self, jobs: list[JobSummary]) -> list[JobName]:
        new = [job for job in jobs if job.name not in self.summaries]
        self.summaries |= {job.name: job for job in new}
        self.datasets |= datasets_of_jobs(self._view, new)
        return [job.name for job in jobs]

    def users_of(self, datasets: Set[DatasetName]) -> dict[DatasetName, list[JobName]]:
        users = defaultdict(list)
        for job in self.add(listings.users_of(self._view, datasets)) if datasets else ():
            for dataset in self.datasets[job].used & datasets:
                users[dataset].append(job)
        return users

    def neighbours_of(self, jobs: list[JobName], _: int) -> dict[JobName, list[JobName]]:
        """Each dataset is crossed once, or its n readers would make n * n neighbours."""
        ahead = {name: job for job in jobs for name in self.datasets[job].used - self._crossed}
        self._crossed.update(ahead)
        neighbours = defaultdict(list)
        for dataset, users in self.users_of(ahead.keys()).items():
            neighbours[ahead[dataset]].extend(users)
        return neighbours
