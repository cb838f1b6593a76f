"""A dataset's columns, other names and latest facets, added up over all events."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from lineage_backend.naming.names import DatasetName
from lineage_backend.openlineage.events import Event, EventDataset
from lineage_backend.openlineage.facets import ColumnLineage, DeclaredLineage
from lineage_backend.openlineage.parts import SEARCHED
from .columns import ColumnSpellings, columns_of, merged_columns, spellings_in
from .facet_locations import FacetLocation, FacetLocations, latest_locations, locations_in
from .order import merged_by_key


class DatasetMetadata(Struct, frozen=True, array_like=True):
    first_time: int
    latest_time: int
    spelled: ColumnSpellings = ()
    facets: FacetLocations = {}
    # Apart from `facets`, where a later schema that is malformed would hide it.
    schema: FacetLocation | None = None
    other_names: frozenset[DatasetName] = frozenset()

    @property
    def columns(self) -> dict[str, str]:
        """Their spellings, by identity."""
        return spellings_in(self.spelled)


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
        max(a.schema, b.schema) if a.schema and b.schema else a.schema or b.schema,
        a.other_names | b.other_names if b.other_names else a.other_names,
    )


def searchable(metadata: DatasetMetadata) -> object:
    """Return a value that changes when the words that search finds the dataset by do."""
    facets = (metadata.schema, *map(metadata.facets.get, SEARCHED))
    digests = [location and location.facet_digest for location in facets]
    return digests, metadata.columns, metadata.other_names


def merged_if_any(a: DatasetMetadata | None, b: DatasetMetadata | None) -> DatasetMetadata | None:
    return merged_metadata(a, b) if a and b else a or b


def _described(given: EventDataset, event: Event, io_section: str | None) -> DatasetMetadata:
    """Quality results come as input facets and describe the dataset; output facets, one write."""
    facets = locations_in(given.facets, event, "facets", given.position)
    for name, facet_digest in given.facet_digests.items():
        facets[name] = replace(facets[name], facet_digest=facet_digest)
    schema = facets["schema"] if given.schema else None
    if io_section and given.io_facets:
        facets |= locations_in(given.io_facets, event, io_section, given.position)
    return DatasetMetadata(
        first_time=event.time,
        latest_time=event.time,
        spelled=columns_of(given.schema.columns, event.time) if given.schema else (),
        facets=facets,
        schema=schema,
        other_names=given.other_names,
    )


_Named = Iterator[tuple[DatasetName, dict[str, str]]]


def _named_in_facets(event: Event) -> _Named:
    for given in event.inputs + event.outputs:
        if given.column_lineage:
            yield from _in_column_lineage(given.dataset, given.column_lineage)
        if given.lineage:
            yield from _in_declaration(given.dataset, given.lineage)
        if given.change and given.change.previous:
            yield given.change.previous, {}
    for output, lineage in event.job.lineage if event.job else ():
        yield from _in_declaration(output, lineage)


def _in_column_lineage(output: DatasetName, lineage: ColumnLineage) -> _Named:
    yield output, lineage.targets
    yield from lineage.sources.items()


def _in_declaration(output: DatasetName, lineage: DeclaredLineage) -> _Named:
    yield from ((dataset, {}) for dataset in (output, *lineage.sources))
    if lineage.fields:
        yield from _in_column_lineage(output, lineage.fields)
