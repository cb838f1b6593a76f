"""The stored summary of one dataset."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from lineage_backend.core.times import END_OF_TIME
from lineage_backend.naming.names import DatasetName, by_identity
from lineage_backend.sql.rows import UNKNOWN, TableColumns
from .columns import NO_SCHEMA, SchemaColumns, columns_of, merged_columns
from .dataset_metadata import NO_METADATA, DatasetMetadata, merged_if_any
from .definitions import TableFacts
from .lifecycle import LifecycleState
from .statements import Revision


class DatasetSummary(Struct, frozen=True, array_like=True):
    """`named` only grows. `implied` is what statements imply, and they can take that back."""

    name: DatasetName
    named: DatasetMetadata | None = None
    implied: DatasetMetadata | None = None
    lifecycle: LifecycleState = LifecycleState()
    # The columns that only SQL names, and those that it shows the table to have beyond its schema.
    named_by_sql: tuple[str, ...] = ()
    listed_by_sql: TableColumns = UNKNOWN
    # Whether some query reads a column that it is known not to have.
    lacks_columns: bool = False

    @property
    def metadata(self) -> DatasetMetadata | None:
        """None if nothing names the dataset any more: a location that a table has claimed."""
        known = merged_if_any(self.named, self.implied)
        if not (known and self.named_by_sql):
            return known
        spelled = columns_of(by_identity(self.named_by_sql), NO_SCHEMA - 1)
        return replace(known, spelled=merged_columns(known.spelled, spelled))

    @property
    def declared_columns(self) -> SchemaColumns:
        return (merged_if_any(self.named, self.implied) or NO_METADATA).declared_columns

    @property
    def redefined_at(self) -> int | None:
        """When a view was last given a definition."""
        return (self.implied or NO_METADATA).history.last_time_of("redefine")

    @property
    def replaced_at(self) -> int | None:
        """When a query from a log last replaced all its rows."""
        return (self.implied or NO_METADATA).history.last_time_of("replace_rows")

    @property
    def facts(self) -> TableFacts:
        history = (self.implied or NO_METADATA).history.for_views
        return TableFacts(history, was_dropped=self.lifecycle.dropped is not None)


def is_passed_through(metadata: DatasetMetadata, lifecycle: LifecycleState) -> bool:
    """Such a dataset counts as dropped, so that lineage leads through it, but never existed."""
    at, written = metadata.passed_through_at, lifecycle.written
    return at is not None and lifecycle.deleted and (written is None or at > written.time)


def hidden_since(metadata: DatasetMetadata, lifecycle: LifecycleState) -> int | None:
    return -END_OF_TIME if is_passed_through(metadata, lifecycle) else lifecycle.deleted_at


def updated_at(metadata: DatasetMetadata, lifecycle: LifecycleState) -> int:
    """The event that ends a write need not name the dataset."""
    latest = metadata.latest_time
    return max(latest, lifecycle.current.time) if lifecycle.current else latest


def retracts_metadata(dataset: DatasetName, revisions: Sequence[Revision]) -> bool:
    described = (
        (old.implied.get(dataset), new.implied.get(dataset)) for old, new in revisions if old
    )
    return any(merged_if_any(before, after) != after for before, after in described)
