"""A dataset's columns, other names and latest facets, added up over all events."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from lineage_backend.core.times import END_OF_TIME
from lineage_backend.naming.names import DatasetName, by_identity
from lineage_backend.openlineage.events import Event, EventDataset
from lineage_backend.openlineage.facets import (
    Catalog,
    ColumnLineage,
    DatasetSchema,
    DeclaredLineage,
    Exposure,
    Labels,
)
from lineage_backend.openlineage.parts import SEARCHED
from .checks import CheckLogs, logs_in, merged_logs
from .columns import ColumnSpellings, SchemaColumns, columns_of, merged_columns, spellings_in
from .facet_locations import (
    FacetLocation,
    FacetLocations,
    latest_locations,
    locations_in,
    locations_of,
)
from .order import greater, merged_by_key
from .table_history import NO_HISTORY, TableHistory, history_of
from .warning_signs import NO_SIGNS, WarningSigns, signs_in


class DatasetMetadata(Struct, frozen=True, array_like=True):
    first_time: int
    latest_time: int
    spelled: ColumnSpellings = ()
    facets: FacetLocations = {}
    # Apart from `facets`, where a later schema that is malformed would hide it.
    schema: FacetLocation | None = None
    other_names: frozenset[DatasetName] = frozenset()
    # Those of `other_names` that would be datasets of their own without the naming rules.
    earlier_names: frozenset[DatasetName] = frozenset()
    catalogs: frozenset[Catalog] = frozenset()
    # The latest of each, with its time.
    passed_through_at: int | None = None
    latest_labels: tuple[int, Labels] | None = None
    latest_exposures: tuple[int, tuple[Exposure, ...]] | None = None
    written_columns: SchemaColumns | None = None
    read_columns: SchemaColumns | None = None
    signs: WarningSigns = NO_SIGNS
    latest_is_view: tuple[int, bool] | None = None
    history: TableHistory = NO_HISTORY
    checks: CheckLogs = {}

    @property
    def is_view(self) -> bool:
        return bool(self.latest_is_view and self.latest_is_view[1])

    @property
    def declared_columns(self) -> SchemaColumns:
        return self._declared(self.written_columns, self.read_columns, END_OF_TIME)

    def declared_at(self, time: int) -> SchemaColumns:
        written, read = (self.history.list_at(time, is_written=each) for each in (True, False))
        return self._declared(written, read, time)

    def _declared(
        self, written: SchemaColumns | None, read: SchemaColumns | None, until: int
    ) -> SchemaColumns:
        """A writer knows a table better than a reader, who may list only what it reads."""
        if self.history.alterations:
            written = self.history.altered(written or SchemaColumns(), until)
            read = read and self.history.altered(read, until)
        if written and read and not (written.is_complete and written.time >= read.time):
            first, second = (
                (read, written) if read.is_complete > written.is_complete else (written, read)
            )
            written = first if first.names == second.names else first.plus(second.names)
        return (written or read or SchemaColumns())._replace(time=0)

    @property
    def altered_columns(self) -> SchemaColumns | None:
        """Return the declared columns, if DDL has spoken of them since the last `schema` facet."""
        every = self.history.alterations.items()
        times = (times[-1] for each, times in every if each.kind != "replace_rows")
        if (latest := max(times, default=None)) is None or (
            self.schema and self.schema.time > latest
        ):
            return None
        return self.declared_columns

    @property
    def columns(self) -> dict[str, str]:
        """Their spellings, by identity."""
        return spellings_in(self.spelled)

    @property
    def labels(self) -> Labels:
        return self.latest_labels[1] if self.latest_labels else Labels()

    @property
    def exposures(self) -> tuple[Exposure, ...]:
        return self.latest_exposures[1] if self.latest_exposures else ()


NO_METADATA = DatasetMetadata(0, 0)

MetadataByDataset = dict[DatasetName, DatasetMetadata]


def named_by(event: Event) -> MetadataByDataset:
    """Return every dataset that the event names, with what it says of each."""
    described = [(m.dataset, _described(m, event, "inputFacets")) for m in event.inputs]
    described += [(m.dataset, _described(m, event, None)) for m in event.outputs]
    found = merged_by_key(described, merged_metadata)
    for dataset, spellings in _named_in_facets(event):
        known = found.get(dataset) or DatasetMetadata(event.time, event.time)
        spelled = merged_columns(known.spelled, columns_of(spellings))
        found[dataset] = known if spelled is known.spelled else replace(known, spelled=spelled)
    return found


def merged_metadata(a: DatasetMetadata, b: DatasetMetadata) -> DatasetMetadata:
    """Commutative, associative and idempotent."""
    return DatasetMetadata(
        min(a.first_time, b.first_time),
        max(a.latest_time, b.latest_time),
        merged_columns(a.spelled, b.spelled),
        latest_locations(a.facets, b.facets),
        greater(a.schema, b.schema),
        a.other_names | b.other_names if b.other_names else a.other_names,
        a.earlier_names | b.earlier_names if b.earlier_names else a.earlier_names,
        a.catalogs | b.catalogs if b.catalogs else a.catalogs,
        greater(a.passed_through_at, b.passed_through_at),
        greater(a.latest_labels, b.latest_labels),
        greater(a.latest_exposures, b.latest_exposures),
        greater(a.written_columns, b.written_columns),
        greater(a.read_columns, b.read_columns),
        a.signs if b.signs is NO_SIGNS else a.signs.plus(b.signs),
        greater(a.latest_is_view, b.latest_is_view),
        a.history.plus(b.history),
        merged_logs(a.checks, b.checks),
    )


def searchable(metadata: DatasetMetadata) -> object:
    """Return a value that changes when the words that search finds the dataset by do."""
    facets = (metadata.schema, *map(metadata.facets.get, SEARCHED))
    digests = [location and location.facet_digest for location in facets]
    return (
        digests,
        metadata.columns,
        metadata.other_names,
        metadata.labels,
        metadata.altered_columns,
    )


def merged_if_any(a: DatasetMetadata | None, b: DatasetMetadata | None) -> DatasetMetadata | None:
    return merged_metadata(a, b) if a and b else a or b


def _described(given: EventDataset, event: Event, io_section: str | None) -> DatasetMetadata:
    """Quality results come as input facets and describe the dataset; output facets, one write."""
    facets = locations_of(given, event)
    schema = facets["schema"] if given.schema else None
    if io_section and given.io_facets:
        facets |= locations_in(given.io_facets, event, io_section, given.position)
    is_dbt = bool(given.materialized or (event.job and event.job.dbt_kind))
    listed = given.schema and _listed(given.schema, event.time, is_dbt, io_section is None)
    is_whole = bool(listed and listed.is_complete)
    # Some readers call whatever they read a table.
    says_its_kind = given.is_view or (given.is_view is not None and io_section is None)
    return DatasetMetadata(
        first_time=event.time,
        latest_time=event.time,
        spelled=columns_of(given.schema.columns, event.time) if given.schema else (),
        facets=facets,
        schema=schema,
        other_names=given.other_names,
        earlier_names=given.earlier_names,
        catalogs=frozenset([given.catalog]) if given.catalog else NO_METADATA.catalogs,
        passed_through_at=event.time if given.is_passed_through else None,
        latest_labels=None if given.labels is None else (event.time, given.labels),
        latest_exposures=None if given.exposures is None else (event.time, given.exposures),
        written_columns=None if io_section else listed,
        read_columns=listed if io_section else None,
        signs=signs_in(event, given, is_output=io_section is None, is_whole=is_whole),
        latest_is_view=(event.time, bool(given.is_view)) if says_its_kind else None,
        history=history_of(listed, is_written=io_section is None) if listed else NO_HISTORY,
        checks=logs_in(event, given.checks) if given.checks else {},
    )


def _listed(schema: DatasetSchema, time: int, is_dbt: bool, is_output: bool) -> SchemaColumns:
    is_complete = bool(schema.top_level) and (schema.is_typed or not is_dbt)
    return SchemaColumns(time, is_complete, is_output and not is_dbt, schema.top_level)


_Named = Iterator[tuple[DatasetName, dict[str, str]]]


def _named_in_facets(event: Event) -> _Named:
    for given in event.inputs + event.outputs:
        if given.column_lineage:
            yield from _in_column_lineage(given.dataset, given.column_lineage)
        if given.lineage:
            yield from _in_declaration(given.dataset, given.lineage)
        if given.change and given.change.previous:
            yield given.change.previous, {}
    if facet := event.job and event.job.lineage:
        for output, lineage in facet.outputs:
            yield from _in_declaration(output, lineage)
        yield from _in_sources(facet.own) if facet.own else ()


def _in_column_lineage(output: DatasetName, lineage: ColumnLineage) -> _Named:
    yield output, lineage.targets
    yield from lineage.sources.items()


def _in_declaration(output: DatasetName, lineage: DeclaredLineage) -> _Named:
    yield output, {}
    yield from _in_sources(lineage)
    if lineage.fields:
        yield from _in_column_lineage(output, lineage.fields)


def _in_sources(lineage: DeclaredLineage) -> _Named:
    columns = defaultdict(list)
    for dataset, column in lineage.dataset_wide:
        columns[dataset].append(column)
    yield from ((dataset, by_identity(columns[dataset])) for dataset in lineage.sources)
