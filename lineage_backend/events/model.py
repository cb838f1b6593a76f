"""The parts of an OpenLineage event that lineage depends on."""

from enum import IntEnum
from typing import NamedTuple

from msgspec import Struct

from lineage_backend.events.names import DatasetName, JobName


class EventType(IntEnum):
    """In the order that a run's events take at one instant."""

    START = 0
    RUNNING = 1
    OTHER = 2
    COMPLETE = 3
    ABORT = 4
    FAIL = 5


class ColumnEdge(NamedTuple):
    """An edge into a column of some output."""

    source: DatasetName
    source_column: str
    target_column: str
    indirect: bool


class ColumnLineage(Struct, frozen=True):
    """The columns that a facet lists and the edges into them, spelled as the facet has them."""

    columns: tuple[str, ...] = ()
    edges: tuple[ColumnEdge, ...] = ()


class DeclaredLineage(Struct, frozen=True):
    """What an explicit `lineage` facet says of one output."""

    sources: frozenset[DatasetName]
    fields: ColumnLineage | None


class JobType(Struct, frozen=True, array_like=True):
    streaming: bool = False
    snapshots: bool = False


class Mention(Struct, frozen=True):
    """A dataset as one event describes it."""

    dataset: DatasetName
    schema: tuple[str, ...]
    column_lineage: ColumnLineage | None
    lineage: DeclaredLineage | None
    lineage_deleted: bool


class JobMention(Struct, frozen=True):
    name: JobName
    job_type: JobType | None
    lineage: dict[DatasetName, DeclaredLineage]
    lineage_deleted: bool


class Event(Struct, frozen=True):
    """A run event, a job event (no `run_id`) or a dataset event (no `job`; one output)."""

    id: str
    text: str
    time: int
    type: EventType
    run_id: str | None
    job: JobMention | None
    inputs: tuple[Mention, ...]
    outputs: tuple[Mention, ...]
    warnings: tuple[str, ...]
