"""The parts of an OpenLineage event that the graph depends on."""

from enum import IntEnum
from typing import Literal

from msgspec import Struct

from lineage_backend.naming.names import DatasetName, JobName
from .facets import (
    ColumnLineage,
    DatasetSchema,
    DataSource,
    DeclaredLineage,
    JobType,
    LifecycleChange,
)

_BEFORE_YEAR_ONE = -(2**56)

RunState = Literal["RUNNING", "COMPLETE", "ABORT", "FAIL"]


class EventType(IntEnum):
    """In the order that a run's events take at one instant."""

    START = 0
    RUNNING = 1
    OTHER = 2
    COMPLETE = 3
    ABORT = 4
    FAIL = 5

    @property
    def is_terminal(self) -> bool:
        return self >= EventType.COMPLETE


class EventDataset(Struct, frozen=True):
    """A dataset as one event describes it. `position` counts inputs first, then outputs."""

    dataset: DatasetName
    position: int
    claims: tuple[DatasetName, ...]
    other_names: frozenset[DatasetName]
    schema: DatasetSchema | None
    column_lineage: ColumnLineage | None
    lineage: DeclaredLineage | None
    lineage_deleted: bool
    change: LifecycleChange | None
    change_deleted: bool
    source: DataSource
    tags: tuple[str, ...]
    # Names only. `io_facets` are the `inputFacets` or the `outputFacets`.
    facets: tuple[str, ...]
    io_facets: tuple[str, ...]
    # A digest of each facet that search shows, to tell when a rerun has changed one.
    facet_digests: dict[str, int]


class EventJob(Struct, frozen=True):
    name: JobName
    job_type: JobType | None
    lineage: tuple[tuple[DatasetName, DeclaredLineage], ...]
    lineage_deleted: bool
    deleted: bool
    tags: tuple[str, ...]
    facets: tuple[str, ...]


class EventRun(Struct, frozen=True):
    id: str
    parent_id: str | None
    facets: tuple[str, ...]


class Event(Struct, frozen=True):
    """A run event, a job event (no `run`) or a dataset event (no `job`; one output)."""

    id: str
    text: str
    time: int
    type: EventType
    run: EventRun | None
    job: EventJob | None
    inputs: tuple[EventDataset, ...]
    outputs: tuple[EventDataset, ...]
    warnings: tuple[str, ...]

    @property
    def run_id(self) -> str | None:
        return self.run.id if self.run else None


def first_id_at(time: int) -> str:
    """The time leads an id, so that the index on ids also lists events in order of time."""
    return f"{time - _BEFORE_YEAR_ONE:015x}"


def time_of_id(event_id: str) -> int:
    return int(event_id[:15], 16) + _BEFORE_YEAR_ONE
