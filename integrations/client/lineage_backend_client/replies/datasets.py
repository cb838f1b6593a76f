"""A dataset's overview, and lists of datasets."""

from typing import Literal

from msgspec import Struct

from .common import DashboardReference, IsoTime, JobReference, NodeReference, RunReference
from .jobs import JobRow

DatasetSort = Literal["name", "namespace", "last_written", "use"]


class ColumnFacts(Struct, frozen=True):
    name: str
    type: str | None
    description: str | None
    tags: list[str]


class VersionFacts(Struct, frozen=True):
    by: RunReference
    change: str | None
    rows: float | None
    # The partitions, files or shards that were written.
    paths: list[str]


class RunFacts(Struct, frozen=True):
    by: RunReference
    error: str | None
    cause: str | None


class Query(Struct, frozen=True):
    job: JobReference
    text: str


class EditMade(Struct, frozen=True):
    """`by` is the name of an API key."""

    time: IsoTime
    by: str | None


class Overview(Struct, frozen=True):
    """Versions and runs come newest first.

    `failures` has each writer whose last run went wrong. `edited` says what people have set.
    """

    dataset: NodeReference
    description: str | None
    owners: list[str]
    tags: list[str]
    columns: list[ColumnFacts]
    versions: list[VersionFacts]
    runs: list[RunFacts]
    sql: list[Query]
    failures: list[RunFacts]
    edited: list[Literal["description", "owners", "tags"]]
    last_edits: dict[str, EditMade]


class ListedDataset(NodeReference, frozen=True):
    """`tags` has those of its columns too."""

    owners: list[str]
    tags: list[str]
    description: str | None = None
    last_written: IsoTime | None = None
    # The jobs that have read it, and the queries in logs.
    readers: int = 0
    queries: int = 0


class Group(Struct, frozen=True):
    name: str
    count: int


class DatasetList(Struct, frozen=True):
    """The groups count all `total` datasets. A folder is a database, a schema or part of a path."""

    datasets: list[ListedDataset]
    total: int
    namespaces: list[Group]
    folders: list[Group]
    owners: list[Group]
    tags: list[Group]


class Matches(Struct, frozen=True):
    """A dataset that matches by a column has that `column`. `total` counts the datasets."""

    datasets: list[ListedDataset]
    total: int
    jobs: list[JobRow]
    job_total: int
    owners: list[str]
    tags: list[str]
    # Set if some table has more columns than search takes in.
    truncated: bool = False
    dashboards: list[DashboardReference] = []
