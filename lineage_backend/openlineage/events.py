"""The parts of an OpenLineage event that the graph depends on."""

from collections import defaultdict
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct

from lineage_backend.naming.names import DatasetName, JobName, by_identity, column_identity

DROP = "DROP"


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


class ColumnEdge(NamedTuple):
    """An edge into a column of some output."""

    source: DatasetName
    source_column: str
    target_column: str
    indirect: bool


class ColumnLineage(Struct, frozen=True, dict=True):
    """The columns that a facet lists and the edges into them, spelled as the facet has them."""

    columns: tuple[str, ...] = ()
    edges: tuple[ColumnEdge, ...] = ()

    @cached_property
    def between_identities(self) -> frozenset[ColumnEdge]:
        return frozenset(
            ColumnEdge(source, column_identity(source_column), column_identity(target), indirect)
            for source, source_column, target, indirect in self.edges
        )

    @cached_property
    def targets(self) -> dict[str, str]:
        """Their spellings, by identity."""
        return by_identity(self.columns)

    @cached_property
    def sources(self) -> dict[DatasetName, dict[str, str]]:
        columns = defaultdict(set)
        for edge in self.edges:
            columns[edge.source].add(edge.source_column)
        return {source: by_identity(spellings) for source, spellings in columns.items()}


class DeclaredLineage(Struct, frozen=True):
    """What an explicit `lineage` facet says of one output."""

    sources: frozenset[DatasetName]
    fields: ColumnLineage | None


class JobType(Struct, frozen=True, array_like=True):
    streaming: bool = False
    snapshots: bool = False


class DatasetSchema(NamedTuple):
    """`columns` has the spellings by identity, of nested ones too."""

    top_level: tuple[str, ...]
    columns: dict[str, str]


class LifecycleChange(NamedTuple):
    """A `lifecycleStateChange`. Only a RENAME has `previous`."""

    state: str
    previous: DatasetName | None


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
    source: tuple[str, str]
    tags: tuple[str, ...]
    # Names alone: the facets stay in the stored event.
    facets: tuple[str, ...]
    own_facets: tuple[str, ...]
    # A digest of each facet that search shows, to tell when a rerun has said something new.
    wordings: dict[str, int]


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
