"""A run's times, parent and facets. None of these affects an edge."""

from collections.abc import Iterable
from typing import TypeVar

from msgspec import Struct

from lineage_backend.naming.names import DatasetName
from lineage_backend.openlineage.events import Event, EventDataset, EventType
from .facet_locations import (
    FacetLocation,
    FacetLocations,
    latest_locations,
    location_in,
    locations_in,
    locations_of,
)
from .order import merged_by_key

_Value = TypeVar("_Value")
FacetsByDataset = dict[DatasetName, FacetLocations]
PartsByDataset = dict[DatasetName, tuple[DatasetName, ...]]
# A stream names new partitions for ever, and its summary must not grow with them.
_MOST_PARTS = 100


class RunDetails(Struct, frozen=True, array_like=True):
    first_time: int
    started: int | None
    heartbeat: int | None
    parent: tuple[FacetLocation, str] | None
    run_facets: FacetLocations
    job_facets: FacetLocations
    input_facets: FacetsByDataset
    output_facets: FacetsByDataset
    # The partitions, files or shards by which the run named each dataset.
    parts_read: PartsByDataset = {}
    parts_written: PartsByDataset = {}


def details_of(event: Event) -> RunDetails:
    def by_dataset(datasets: Iterable[EventDataset], io_section: str) -> FacetsByDataset:
        def locations(given: EventDataset) -> FacetLocations:
            own = locations_in(given.io_facets, event, io_section, given.position)
            return locations_of(given, event) | own

        return merged_by_key(((d.dataset, locations(d)) for d in datasets), latest_locations)

    run, job = event.run, event.job
    return RunDetails(
        first_time=event.time,
        started=event.time if event.type is EventType.START else None,
        heartbeat=None if event.type.is_terminal else event.time,
        parent=(location_in(event, "run"), run.parent_id) if run and run.parent_id else None,
        run_facets=locations_in(run.facets if run else (), event, "run"),
        job_facets=locations_in(job.facets if job else (), event, "job"),
        input_facets=by_dataset(event.inputs, "inputFacets"),
        output_facets=by_dataset(event.outputs, "outputFacets"),
        parts_read=merged_parts((i.dataset, i.parts) for i in event.inputs if i.parts),
        parts_written=merged_parts((o.dataset, o.parts) for o in event.outputs if o.parts),
    )


def merged_details(a: RunDetails, b: RunDetails) -> RunDetails:
    inputs = [*a.input_facets.items(), *b.input_facets.items()]
    outputs = [*a.output_facets.items(), *b.output_facets.items()]
    return RunDetails(
        first_time=min(a.first_time, b.first_time),
        started=min(_given(a.started, b.started), default=None),
        heartbeat=max(_given(a.heartbeat, b.heartbeat), default=None),
        parent=max(_given(a.parent, b.parent), default=None),
        run_facets=latest_locations(a.run_facets, b.run_facets),
        job_facets=latest_locations(a.job_facets, b.job_facets),
        input_facets=merged_by_key(inputs, latest_locations),
        output_facets=merged_by_key(outputs, latest_locations),
        parts_read=merged_parts([*a.parts_read.items(), *b.parts_read.items()]),
        parts_written=merged_parts([*a.parts_written.items(), *b.parts_written.items()]),
    )


def merged_parts(listed: Iterable[tuple[DatasetName, Iterable[DatasetName]]]) -> PartsByDataset:
    """Keep those that sort last, which among dates are the latest."""
    found: dict[DatasetName, set[DatasetName]] = {}
    for dataset, parts in listed:
        found.setdefault(dataset, set()).update(parts)
    return {dataset: tuple(sorted(parts)[-_MOST_PARTS:]) for dataset, parts in found.items()}


def _given(*values: _Value | None) -> list[_Value]:
    return [value for value in values if value is not None]
