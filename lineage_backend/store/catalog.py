"""Reads datasets, their columns and their jobs."""

from collections.abc import Iterable
from typing import NamedTuple

from lineage_backend.store import ids
from lineage_backend.store.cypher_files import cypher
from lineage_backend.store.database import Runner


class Dataset(NamedTuple):
    id: str
    key: str
    namespace: str
    name: str


class JobStatus(NamedTuple):
    """A job, with the state and time of its latest run if it has had one."""

    namespace: str
    name: str
    state: str | None
    time: int | None


def first_with_key(runner: Runner, keys: Iterable[str]) -> Dataset | None:
    wanted = [ids.key_id(key) for key in dict.fromkeys(keys)]
    rows = runner.run(cypher("catalog/get_datasets"), ids=wanted)
    return Dataset(*rows[0]) if rows else None


def loosely_named(runner: Runner, name_or_key: str) -> list[Dataset]:
    rows = runner.run(cypher("catalog/find_datasets"), loose=ids.loose_id(name_or_key))
    return [Dataset(*row) for row in rows]


def with_fragments(runner: Runner, fragments: list[str], limit: int) -> list[Dataset]:
    rows = runner.run(cypher("catalog/find_similar"), fragments=fragments, limit=limit)
    return [Dataset(*row) for row in rows]


def find_column(runner: Runner, dataset: Dataset, identity: str) -> str | None:
    """Return the column's id."""
    column = ids.column_id(dataset.id, identity)
    return column if runner.run(cypher("catalog/get_column"), id=column) else None


def column_names(runner: Runner, dataset: Dataset) -> list[str]:
    [[names]] = runner.run(cypher("catalog/list_columns"), id=dataset.id)
    return sorted(names, key=str.lower)


def readers_and_writers(
    runner: Runner, dataset: Dataset
) -> tuple[list[JobStatus], list[JobStatus]]:
    [[readers, writers]] = runner.run(cypher("catalog/list_jobs"), id=dataset.id)
    return sorted(JobStatus(*job) for job in readers), sorted(JobStatus(*job) for job in writers)
