"""One dataset: its columns, and the jobs that read and write it."""

from typing import NamedTuple

from lineage_backend.queries.lookup import Reference, find_root
from lineage_backend.store import catalog
from lineage_backend.store.catalog import JobStatus
from lineage_backend.store.database import Runner


class DatasetDetail(NamedTuple):
    key: str
    namespace: str
    name: str
    columns: list[str]
    readers: list[JobStatus]
    writers: list[JobStatus]


def detail_of(runner: Runner, reference: Reference) -> DatasetDetail:
    dataset = find_root(runner, reference).dataset
    return DatasetDetail(
        dataset.key,
        dataset.namespace,
        dataset.name,
        catalog.column_names(runner, dataset),
        *catalog.readers_and_writers(runner, dataset),
    )
