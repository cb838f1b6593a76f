"""Which datasets and columns exist, and the latest that was said to describe each."""

from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from lineage_backend.model.columns import ColumnSpellings, columns_of, merged_columns, spellings_in
from lineage_backend.model.facet_locations import (
    FacetLocation,
    FacetLocations,
    latest_locations,
    locations_in,
)
from lineage_backend.naming.names import DatasetName
from lineage_backend.openlineage.events import ColumnLineage, DeclaredLineage, Event, EventDataset
from lineage_backend.openlineage.mentions import SEARCHED_FACETS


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


MetadataByDataset = dict[DatasetName, DatasetMetadata]


def named_by(event: Event) -> MetadataByDataset:
    """Return every dataset that the event names, with what it says of each."""
    described = [(m.dataset, _described(m, event, "inputFacets")) for m in event.inputs]
    described += [(m.dataset, _described(m, event, None)) for m in event.outputs]
    found = merged_by_dataset(described)
    for dataset, spellings in _named_in_facets(event):
        known = found.get(dataset) or DatasetMetadata(event.time, event.time)
        spelled = merged_columns(known.spelled, columns_of(spellings))
        found[dataset] = known if spelled is known.spelled else replace(known, spelled=spelled)
    return found


def merged(a: DatasetMetadata, b: DatasetMetadata) -> DatasetMetadata:
    """Commutative, associative and idempotent."""
    return DatasetMetadata(
        min(a.first_time, b.first_time),
        max(a.latest_time, b.latest_time),
        merged_columns(a.spelled, b.spelled),
        latest_locations(a.facets, b.facets),
        max(a.schema, b.schema) if a.schema and b.schema else a.schema or b.schema,
        a.other_names | b.other_names if b.other_names else a.other_names,
    )


def searchable(profile: DatasetMetadata) -> object:
    """Return a value that changes when the words that search finds the dataset by do."""
    facets = (profile.schema, *map(profile.facets.get, SEARCHED_FACETS))
    return [place and place.wording for place in facets], profile.columns, profile.other_names


def merged_if_any(a: DatasetMetadata | None, b: DatasetMetadata | None) -> DatasetMetadata | None:
    return merged(a, b) if a and b else a or b


def merged_by_dataset(profiles: Iterable[tuple[DatasetName, DatasetMetadata]]) -> MetadataByDataset:
    found: MetadataByDataset = {}
    for dataset, profile in profiles:
        found[dataset] = merged(found[dataset], profile) if dataset in found else profile
    return found


def _described(mention: EventDataset, event: Event, own_section: str | None) -> DatasetMetadata:
    """Quality results come as input facets and describe the dataset; output facets, one write."""
    facets = locations_in(mention.facets, event, "facets", mention.position)
    for name, wording in mention.wordings.items():
        facets[name] = replace(facets[name], wording=wording)
    schema = facets["schema"] if mention.schema else None
    if own_section and mention.own_facets:
        facets |= locations_in(mention.own_facets, event, own_section, mention.position)
    return DatasetMetadata(
        first_time=event.time,
        latest_time=event.time,
        spelled=columns_of(mention.schema.columns, event.time) if mention.schema else (),
        facets=facets,
        schema=schema,
        other_names=mention.other_names,
    )


_Named = Iterator[tuple[DatasetName, dict[str, str]]]


def _named_in_facets(event: Event) -> _Named:
    for mention in event.inputs + event.outputs:
        if mention.column_lineage:
            yield from _in_column_lineage(mention.dataset, mention.column_lineage)
        if mention.lineage:
            yield from _in_declaration(mention.dataset, mention.lineage)
        if mention.change and mention.change.previous:
            yield mention.change.previous, {}
    for output, lineage in event.job.lineage if event.job else ():
        yield from _in_declaration(output, lineage)


def _in_column_lineage(output: DatasetName, lineage: ColumnLineage) -> _Named:
    yield output, lineage.targets
    yield from lineage.sources.items()


def _in_declaration(output: DatasetName, lineage: DeclaredLineage) -> _Named:
    yield from ((dataset, {}) for dataset in (output, *lineage.sources))
    if lineage.fields:
        yield from _in_column_lineage(output, lineage.fields)
