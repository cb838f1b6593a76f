"""Finds datasets by name, and reads their columns and their jobs."""

from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from lineage_backend.model.datasets import DatasetSummary
from lineage_backend.naming.look_alikes import Usage, enclosing, last_word
from lineage_backend.naming.names import DatasetName, JobName
from lineage_backend.naming.paths import is_path
from lineage_backend_client.replies.common import RunState
from ..connection import packing
from ..connection.generations import View
from ..connection.ids import sort_name
from ..graph.hidden_edges import hidden_edges


class DatasetNode(NamedTuple):
    id: str
    key: str
    namespace: str
    name: str

    @property
    def full_name(self) -> DatasetName:
        return DatasetName(self.namespace, self.name)


class Match(NamedTuple):
    """`known_as` is the dataset itself, or one of its second names."""

    known_as: DatasetNode
    dataset: DatasetNode


class JobStatus(NamedTuple):
    """A job, with the state and time of its latest run if it has had one."""

    namespace: str
    name: str
    state: RunState | None
    time: int | None


def with_keys(view: View, keys: Iterable[str]) -> list[DatasetNode]:
    """The key of a location gives the table that claimed it last."""
    wanted = [view.ids.key(key) for key in dict.fromkeys(keys)]
    return [DatasetNode(*row) for row in view.run("lookup/get_datasets", ids=wanted)]


def with_summaries(
    view: View, keys: Iterable[str]
) -> list[tuple[DatasetNode, DatasetSummary | None]]:
    """Return the datasets with exactly these keys. One that no event names has no summary."""
    wanted = list(dict.fromkeys(map(view.ids.key, keys)))
    rows = view.collected("lookup/get_summaries", ids=wanted)
    return [(DatasetNode(*row), packed and packing.DATASET.unpack(packed)) for *row, packed in rows]


def by_own_name(view: View, name_or_key: str) -> list[Match]:
    rows = view.run("lookup/find_datasets", loose=view.ids.loose(name_or_key))
    return [Match(DatasetNode(*row), DatasetNode(*row)) for row in rows]


def by_second_name(view: View, name_or_key: str) -> list[Match]:
    rows = view.run("lookup/find_aliases", loose=view.ids.loose(name_or_key))
    return [Match(DatasetNode(*alias), DatasetNode(*dataset)) for alias, dataset in rows]


class Endings(NamedTuple):
    datasets: list[DatasetNode]
    dropped: list[DatasetNode]
    jobs: list[JobName]


def by_last_part(view: View, names: Iterable[str]) -> Endings:
    """Find all that end as one of these names does. It looks at every name."""
    parts = {name.lower().replace("/", ".").rpartition(".")[2]: True for name in names}
    wanted = {"prefix": view.ids.prefix, "parts": parts}
    [[rows, jobs]] = view.run("lookup/find_by_last_part", wanted=wanted)
    alive, dropped = (
        sorted(DatasetNode(*row[:4]) for row in rows if (row[4] is None) is is_alive)
        for is_alive in (True, False)
    )
    return Endings(alive, dropped, sorted(JobName(*job) for job in jobs))


def look_alikes(
    view: View, like: Collection[DatasetName], *, are_written: bool
) -> set[DatasetName]:
    """Find those that end as one of these does, or lie above or below a path.

    Unless they `are_written`, they are read and have no known origin.
    """
    ids, paths = view.ids, list(filter(is_path, like))
    wanted = {
        "are_written": are_written,
        "words": list({ids.loose(last_word(name)) for name in like}),
        "ids": list({ids.dataset(folder) for each in paths for folder in enclosing(each)}),
        "folders": [[ids.namespace(namespace), sort_name(f"{name}/")] for namespace, name in paths],
    }
    rows = view.collected("lookup/list_look_alikes", wanted=wanted) if like else []
    return {DatasetName(*row) for row in rows if None not in row}


def datasets_of_jobs(
    view: View, jobs: Iterable[JobName]
) -> tuple[list[DatasetNode], list[DatasetNode]]:
    """Return those that they have read, and those that they have written."""
    rows = view.run("lookup/list_datasets_of_jobs", ids=list(map(view.ids.job, jobs)))
    uses = sorted((DatasetNode(*node), reads) for reads, *node in rows if None not in node)
    return [n for n, reads in uses if reads], [n for n, reads in uses if not reads]


def find_column(view: View, dataset: DatasetNode, identity: str) -> str | None:
    """Return the column's id."""
    column = view.ids.column_of(dataset.id, identity)
    return column if view.run("lookup/get_column", id=column) else None


def column_names(view: View, dataset: DatasetNode) -> list[str]:
    rows = view.run("lookup/list_columns", id=dataset.id)
    return sorted(rows[0][0], key=str.lower) if rows else []


def readers_and_writers(view: View, dataset_id: str) -> tuple[list[JobStatus], list[JobStatus]]:
    hidden = hidden_edges(view)
    rows = view.run("lookup/list_users", id=dataset_id, with_outputs=dataset_id in hidden.sources)
    uses = [
        (reads, JobStatus(*job))
        for reads, outputs, *job in rows
        if not (reads and outputs and all(hidden.hides(dataset_id, each) for each in outputs))
    ]
    return sorted(j for reads, j in uses if reads), sorted(j for reads, j in uses if not reads)


class DatasetOrigins(NamedTuple):
    key: str
    dataset: DatasetName
    in_events: bool
    in_databuilder: bool
    # None if it is dropped.
    usage: Usage | None


def every_dataset(view: View) -> list[DatasetOrigins]:
    def origins(key: str, namespace: str, name: str, *facts: Any) -> DatasetOrigins:
        in_events, in_databuilder, is_dropped, is_written, is_read, packed = facts
        dataset, metadata = (
            DatasetName(namespace, name),
            packed and packing.DATASET.unpack(packed).metadata,
        )
        usage = Usage(dataset, is_written, is_read, sorted(metadata.catalogs) if metadata else ())
        return DatasetOrigins(
            key, dataset, in_events, in_databuilder, None if is_dropped else usage
        )

    rows = view.run("lookup/list_origins", prefix=view.ids.prefix)
    return sorted((origins(*row) for row in rows if row[0]), key=lambda each: each.key)
