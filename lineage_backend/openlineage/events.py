"""The parts of an OpenLineage event that the graph depends on."""

from enum import IntEnum

from msgspec import Struct

from lineage_backend.naming.names import DatasetName, JobName
from .facets import (
    MODEL_KINDS,
    Catalog,
    CheckResult,
    ColumnLineage,
    DatasetSchema,
    DataSource,
    DeclaredLineage,
    Exposure,
    JobLineage,
    JobType,
    Labels,
    LifecycleChange,
    Query,
    SqlFile,
    SyncScope,
    Uses,
)

_BEFORE_YEAR_ONE = -(2**56)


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


class EventDataset(Struct, frozen=True, omit_defaults=True):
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
    table_links: tuple[DatasetName, ...] = ()
    catalog: Catalog | None = None
    warehouse: str = ""
    is_temporary: bool = False
    # None if the event does not say what kind of dataset it is.
    is_view: bool | None = None
    # From dbt. `exposures` and `labels` are None unless the event knows all that there are.
    materialized: str | None = None
    exposures: tuple[Exposure, ...] | None = None
    model_owners: tuple[str, ...] = ()
    labels: Labels | None = None
    rows: float | None = None
    checks: tuple[CheckResult, ...] = ()
    # The rest is set by `under_rules`. `parts` are the partitions or the like that were named.
    parts: tuple[DatasetName, ...] = ()
    earlier_names: frozenset[DatasetName] = frozenset()
    is_source: bool = True
    is_passed_through: bool = False
    # The source columns that its column lineage may mean. An empty name stands for any column.
    possible_sources: tuple[tuple[DatasetName, str], ...] = ()


def only_named(dataset: DatasetName) -> EventDataset:
    """Return an input that the event implies, and does not describe."""
    nothing = frozenset[DatasetName]()
    return EventDataset(
        dataset, 0, (), nothing, None, None, None, False, None, False, DataSource(), (), (), (), {}
    )


class InlinedModels(Struct, frozen=True):
    """The ephemeral models that dbt has put into a query, and all tables that the query reads."""

    models: tuple[str, ...]
    tables: tuple[str, ...]


class EventJob(Struct, frozen=True, omit_defaults=True):
    name: JobName
    job_type: JobType | None
    lineage: JobLineage | None
    lineage_deleted: bool
    deleted: bool
    tags: tuple[str, ...]
    facets: tuple[str, ...]
    owners: tuple[str, ...] = ()
    dbt_kind: str | None = None
    # From dbt's SQL. It `stores_failures` if it fills the audit table of a test.
    inlined: InlinedModels | None = None
    stores_failures: bool = False
    query: Query | None = None
    query_deleted: bool = False
    # In upper case, such as AIRFLOW.
    integration: str = ""
    file: SqlFile | None = None
    # It has these if it is a query from a log.
    uses: Uses | None = None
    scope: SyncScope | None = None
    # Its own, if it has the facet. `owners` are also those of what it builds.
    own_owners: tuple[str, ...] | None = None

    @property
    def is_dbt_model(self) -> bool:
        return self.dbt_kind in MODEL_KINDS

    @property
    def is_dbt_statement(self) -> bool:
        return self.dbt_kind == "SQL"

    @property
    def declared(self) -> tuple[tuple[DatasetName, DeclaredLineage], ...]:
        return self.lineage.outputs if self.lineage else ()


class EventRun(Struct, frozen=True, omit_defaults=True):
    id: str
    parent_id: str | None
    facets: tuple[str, ...]
    parent_job: JobName | None = None
    has_extraction_error: bool = False
    labels: Labels | None = None
    checks: tuple[CheckResult, ...] = ()
    has_failed_for_good: bool = False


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
    # Set by `under_rules`: outputs that exist only if a dbt test stores its failures.
    audit_tables: frozenset[DatasetName] = frozenset()

    @property
    def run_id(self) -> str | None:
        return self.run.id if self.run else None


def first_id_at(time: int) -> str:
    """The time leads an id, so that the index on ids also lists events in order of time."""
    return f"{time - _BEFORE_YEAR_ONE:015x}"


def time_of_id(event_id: str) -> int:
    return int(event_id[:15], 16) + _BEFORE_YEAR_ONE
