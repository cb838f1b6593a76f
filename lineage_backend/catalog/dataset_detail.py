"""One dataset: its columns, and the jobs that read and write it."""

from typing import NamedTuple

from lineage_backend.catalog.lookup import DatasetReference, find_root
from lineage_backend.store import lookup
from lineage_backend.store.generations import View
from lineage_backend.store.lookup import JobStatus


class DatasetDetail(NamedTuple):
    key: str
    namespace: str
    name: str
    columns: list[str]
    readers: list[JobStatus]
    writers: list[JobStatus]


def detail_of(view: View, reference: DatasetReference) -> DatasetDetail:
    dataset = find_root(view, reference).dataset
    return DatasetDetail(
        dataset.key,
        dataset.namespace,
        dataset.name,
        lookup.column_names(view, dataset),
        *lookup.readers_and_writers(view, dataset.id),
    )
